import gzip
import io

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Upload, read_profiles

TP53, EGFR = "ENSG00000141510.18", "ENSG00000146648.20"
GDC = "gene_id\tgene_name\tgene_type\tunstranded\tstranded_first\tstranded_second\ttpm_unstranded\n"
ONE_SAMPLE = {
    "GDC STAR counts": f"# gene-model: GENCODE v36\n{GDC}N_unmapped\t\t\t9000\t9000\t9000\t\n"
    f"{TP53}\tTP53\tprotein_coding\t120\t61\t59\t1.5\n{EGFR}\tEGFR\tprotein_coding\t70\t30\t40\t0.2\n",
    "HTSeq counts": f"{TP53}\t120\n{EGFR}\t70\n__no_feature\t9000\n__ambiguous\t5\n",
    "STAR ReadsPerGene": "N_unmapped\t9\t9\t9\nN_noFeature\t50\t9000\t60\n"
    f"{TP53}\t125\t4\t120\n{EGFR}\t72\t1\t70\n",
    "RSEM": "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n"
    "TP53\tNM_000546\t2591.00\t2500.25\t120.00\t2.58\t1.32\n"
    "EGFR\tNM_005228,NM_201282\t5616.00\t5500.25\t70.00\t0.58\t0.32\n",
    "RSEM (TCGA)": "gene_id\traw_count\tscaled_estimate\ttranscript_id\n"
    "TP53|7157\t120.00\t9.9e-07\tuc002gij.2\n?|1956\t70.00\t4.2e-07\tuc003tqk.2\n",
    "salmon": "Name\tLength\tEffectiveLength\tTPM\tNumReads\nNM_000546.6\t2512\t2300.1\t3.1\t100.5\n"
    "ENST00000269305.9\t2512\t2300.1\t0.6\t19.5\nNM_005228\t9905\t9700\t0.5\t70\n",
    "kallisto": "target_id\tlength\teff_length\test_counts\ttpm\n"
    f"ENST00000269305.9|{TP53}|-|-|TP53-201|TP53|2512|\t2512\t2300\t120\t3.1\nNM_005228\t9905\t9700\t70\t0.5\n",
    "featureCounts": '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "x.gtf"\n'
    "Geneid\tChr\tStart\tEnd\tStrand\tLength\t/bams/patientAligned.sortedByCoord.out.bam\n"
    f"{TP53}\t17;17\t1;90\t80;200\t-;-\t2512\t120\n{EGFR}\t7\t5\t9000\t+\t9905\t70\n",
    "cBioPortal matrix": "Hugo_Symbol\tEntrez_Gene_Id\tpatient\nTP53\t\t120\n\t1956\t70\n",
    "GCT": f"#1.2\n2\t1\nName\tDescription\tpatient\n{TP53}\tTP53\t120\n{EGFR}\tEGFR\t70\n",
    "GEO series matrix": '!Series_title\t"A, b; c"\n\n!Sample_title\t"x"\n!series_matrix_table_begin\n'
    '"ID_REF"\t"patient"\n"TP53"\t120\n"EGFR"\t70\n!series_matrix_table_end\n',
    "table": "7157,120\n1956,70\nTotal,190\n",
}


# Tools that give no counts: their headings, and the rows of TP53 and EGFR.
RATES = [
    (
        "Isofox",
        "GeneId,GeneName,GeneLength,IntronicLength,SplicedFragments,UnsplicedFragments,AdjTPM,RawTPM,FitResiduals",
        [f"{TP53},TP53,25000,22000,4000,700,120,110,25.1", f"{EGFR},EGFR,190000,180000,900,80,70,64,3.2"],
    ),
    (
        "StringTie",
        "t_id,chr,strand,start,end,t_name,num_exons,length,gene_id,gene_name,cov,FPKM",
        [
            "1,17,-,1,90,ENST00000269305.9,11,2512,MSTRG.1,TP53,500.5,100",
            "2,17,-,1,80,MSTRG.1.2,9,2000,MSTRG.1,TP53,99.5,20",
            "3,7,+,5,900,ENST00000275493.7,28,9905,MSTRG.2,EGFR,300.1,70",
        ],
    ),
    (
        "StringTie",
        "Gene ID,Gene Name,Reference,Strand,Start,End,Coverage,FPKM,TPM",
        [f"{TP53},TP53,17,-,1,90,500.5,60,120", f"{EGFR},EGFR,7,+,5,900,300.1,35,70"],
    ),
    (
        "Cufflinks",
        "tracking_id,class_code,gene_short_name,locus,length,coverage,FPKM,FPKM_conf_lo,FPKM_conf_hi,FPKM_status",
        [f"{TP53},-,TP53,17:1-90,-,-,120,100,140,OK", f"{EGFR},-,EGFR,7:5-900,-,-,70,60,80,OK"],
    ),
]


@pytest.mark.parametrize(("tool", "header", "rows"), RATES)
def test_a_tools_many_columns_are_one_sample(tool, header, rows, read_text, by_symbol):
    profiles = read_text("\n".join([header, *rows]))
    assert profiles.receipt.format == tool and profiles.per_length
    assert by_symbol(profiles).to_dict() == {"patient": {"TP53": 120, "EGFR": 70}}


@pytest.mark.parametrize("tool", ONE_SAMPLE)
def test_each_tool_gives_its_counts(tool, read_text, by_symbol):
    profiles = read_text(ONE_SAMPLE[tool])
    assert (profiles.receipt.format, profiles.unit) == (tool, "counts")
    assert by_symbol(profiles).to_dict() == {"patient": {"TP53": 120, "EGFR": 70}}


def parquet(frame, **options):
    return frame.to_parquet(**options)


def workbook(frame):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as book:
        pd.DataFrame({"About": ["Our run"]}).to_excel(book, sheet_name="notes")
        frame.to_excel(book, sheet_name="counts", startrow=2, startcol=1)
    return stream.getvalue()


def spaced(frame):
    return "".join(f"  {line}\n" for line in frame.reset_index().to_string(index=False).splitlines())


SAVED = {
    "tabs": lambda f: f.to_csv(sep="\t"),
    "semicolons and decimal commas": lambda f: f.astype(float).to_csv(sep=";", decimal=","),
    "quoted decimal commas": lambda f: f.astype(float).to_csv(decimal=","),
    "thousands with commas": lambda f: f.map("{:,}".format).to_csv(),
    "thousands with points": lambda f: f.map(lambda n: f"{n:,}".replace(",", ".")).to_csv(sep=";"),
    "mark, title and empty rows": lambda f: (
        "\ufeffRun 7, March\n,,,\n" + f.to_csv().replace("\n", "\r\n\r\n")
    ),
    "a total and a footnote": lambda f: pd.concat([f, f.sum().to_frame("Total").T]).to_csv() + "Source: us\n",
    "R row names": lambda f: f.to_csv(index_label=False, quoting=2),
    "row numbers": lambda f: f.reset_index().to_csv(),
    "genes last": lambda f: f.assign(symbol=f.index).to_csv(index=False),
    "closing separators": lambda f: f.to_csv().replace("\n", ",\n"),
    "aligned with spaces": spaced,
    "annotation": lambda f: f.assign(
        length=1956, chr=["1"] * 400 + ["X"] * (len(f) - 400), note="ok"
    ).to_csv(),
    "two measures a sample": lambda f: (f / 7).add_suffix("_FPKM").join(f.add_suffix("_count")).to_csv(),
    "header repeated": lambda f: f[:350].to_csv() + f[350:].to_csv(),
    "lower case": lambda f: f.rename(str.lower).to_csv(),
    "samples in rows": lambda f: f.T.to_csv(),
    "samples in rows with a label": lambda f: f.T.assign(label=["a", "b", "a"]).to_csv(index_label="id"),
    "gzip": lambda f: gzip.compress(f.to_csv().encode()),
    "Parquet with an index": parquet,
    "Parquet in row groups": lambda f: parquet(f.reset_index(), row_group_size=100),
    "Parquet with samples in rows": lambda f: parquet(f.T),
    "gzipped Parquet": lambda f: gzip.compress(parquet(f)),
    "xlsx": workbook,
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(how, panel, by_symbol):
    data = SAVED[how](panel)
    profiles = read_profiles(Upload("file", data.encode() if isinstance(data, str) else data))
    assert by_symbol(profiles).to_dict() == panel.to_dict()
    assert profiles.values.dtype == np.float32 and profiles.values.flags.c_contiguous


@pytest.mark.parametrize(
    "arrange", [lambda f: f, lambda f: f.T, pd.DataFrame.reset_index, lambda f: f.astype(object)]
)
def test_a_dataframe_is_read_and_left_untouched(arrange, panel, by_symbol):
    frame = arrange(panel.astype(np.float32))
    before = frame.copy()
    assert by_symbol(read_profiles(frame)).to_dict() == panel.to_dict()
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_h5ad_prefers_its_counts_layer(store, panel, by_symbol, tmp_path):
    data = anndata.AnnData(np.log1p(panel.T), layers={"counts": store(panel.T.to_numpy())})
    data.var["highly_variable"], data.var["n_cells"] = True, 3
    data.write_h5ad(tmp_path / "a.h5ad")
    assert by_symbol(read_profiles(tmp_path / "a.h5ad")).to_dict() == panel.to_dict()


def test_counts_in_raw_are_read_when_x_is_scaled_and_cut(panel, by_symbol, tmp_path):
    data = anndata.AnnData(sparse.csr_matrix(panel.T), pd.DataFrame(index=list(panel)), panel[[]])
    data.raw = data
    data = data[:, :50].copy()
    data.X = np.random.default_rng(0).normal(size=data.shape)
    data.write_h5ad(tmp_path / "a.h5ad")
    for source in data, tmp_path / "a.h5ad":
        assert by_symbol(read_profiles(source)).to_dict() == panel.to_dict()


def test_a_series_is_one_sample_and_an_array_is_refused(panel, by_symbol):
    assert by_symbol(read_profiles(panel["P2"])).to_dict() == panel[["P2"]].to_dict()
    assert read_profiles(panel["P2"].rename(None)).samples == ("sample",)
    with pytest.raises(InputError, match="does not name its genes"):
        read_profiles(panel.to_numpy())


def test_h5ad_may_not_point_to_other_files(tmp_path):
    (tmp_path / "other").write_bytes(bytes(16))
    with h5py.File(tmp_path / "a.h5ad", "w") as file:
        file.create_dataset("X", (2, 2), "f4", external=[(str(tmp_path / "other"), 0, 16)])
    with pytest.raises(InputError, match="other files"):
        read_profiles(tmp_path / "a.h5ad")


@pytest.mark.parametrize("turn", [False, True])
@pytest.mark.parametrize("names", [["01005", "01010", "7157"], ["1", "2", "3"], ["T1", "C2", "C3"]])
def test_samples_may_be_named_like_genes(names, turn, breast_counts, read_text):
    frame = breast_counts.iloc[::50].set_axis(names, axis=1)
    profiles = read_text((frame.T if turn else frame).to_csv())
    assert list(profiles.samples) == names
    np.testing.assert_array_equal(profiles.values, frame.T)


def test_a_second_header_row_picks_the_measure(read_text, by_symbol):
    text = "Hybridization REF,A,A,B,B\ngene_id,raw_count,scaled_estimate,raw_count,scaled_estimate\n"
    profiles = read_text(text + "TP53,120,1e-6,3,2e-7\nEGFR,70,3e-6,4,1e-7\nMYC,1,3e-6,5,1e-7\n")
    assert by_symbol(profiles).loc["TP53"].to_dict() == {"A": 120, "B": 3}


def test_blocks_join_up(panel, read_text, by_symbol, monkeypatch):
    monkeypatch.setattr("graphgonet_core.profiles.delimited.BLOCK_CHARACTERS", 1000)
    monkeypatch.setattr("graphgonet_core.profiles.sheets.BLOCK_VALUES", 1)
    monkeypatch.setattr("graphgonet_core.profiles.reader.BLOCK_VALUES", 1)
    assert by_symbol(read_text(panel.to_csv() + "nonsense,1,2,3\n")).to_dict() == panel.to_dict()


def test_a_quantifiers_folder_names_the_sample(tmp_path):
    (tmp_path / "P7").mkdir()
    (tmp_path / "P7" / "quant.sf").write_text(ONE_SAMPLE["salmon"])
    assert read_profiles(tmp_path / "P7" / "quant.sf").samples == ("P7",)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"gene,a\n", "no table of expression values"),
        (b"Dear colleague\nplease find attached\n", "no table of expression values"),
        (b"gene,a,a\nTP53,1,2\nEGFR,3,4\n", "more than one sample named a"),
        (b"gene,a\nTP53,#DIV/0!\nEGFR,3\nMYC,5\nKRAS,6\n", "'#DIV/0!' .* row TP53, column a"),
        (b"gene,a,b\nTP53,1,2\nEGFR,3,4\nKRAS,3,4\nAPC,1,1\nMYC,5", "'MYC,5' has 2 cells"),
        (b"gene;a\nTP53;1,234\nEGFR;12\n", "decimals or thousands"),
        (b'gene,a\nTP53,1\nEGFR,3\n"MYC,5\nKRAS,6\nAPC,1\n', "quotation mark"),
        (b"gene,a\nTP53,0\nEGFR,0\n", "all empty or zero"),
        (b"gene,a\nTP53,inf\nEGFR,3\n", "infinite"),
        (b"gene,baseMean,log2FoldChange,padj\nTP53,10,1.5,0.01\nEGFR,3,1,0.2\n", "no column of expression"),
        (b"thing,a\nlemon,1\nbanana,3\n", "Only 0 of the 2 identifiers"),
        (bytes(range(256)), "not a table in text"),
        (gzip.compress(b"gene,a\nTP53,1\n" * 99, mtime=0)[:-12], "cut short"),
        (b"Name,EffectiveLength,NumReads,NumReads.1\nTP53,9,1,2\nEGFR,9,3,4\n", "joins several samples"),
        (b"Name,EffectiveLength,TPM,NumReads\nTP53,9,1,x\nEGFR,9,3,y\n", "lacks the numbers in numreads"),
        (b"%PDF-1.7 and so on", "is a PDF document.* Ask the laboratory"),
        (gzip.compress(b"X\n\0\0\0\3\0\4", mtime=0), "is an R data file.* write.csv"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3", mtime=0), "is an R data file"),
        (b'!Series_title\t"A"\n!series_matrix_table_begin\n"ID_REF"\t"GSM1"\n', "GEO .* supplementary files"),
        (b"PAR1 and no more", "damaged Parquet"),
        (b"\x89HDF and no more", "not a whole h5ad"),
        (b"PK\x03\x04 and no more", "Excel workbook"),
    ],
)
def test_bad_files_name_their_fault(data, message):
    with pytest.raises(InputError, match=message):
        read_profiles(Upload("bad", data))


def test_counts_do_not_stand_in_for_lost_ids(panel, read_text):
    for table in panel.to_csv(index=False), panel.reset_index(drop=True).to_csv():
        with pytest.raises(InputError, match="no gene ids"):
            read_text(table)


def test_gct_with_sample_metadata(read_text, by_symbol):
    head = "#1.3\n3\t2\t1\t1\nid\tkind\tA\tB\nsex\tna\tM\tF\n"
    profiles = read_text(head + "TP53\tx\t120\t3\nEGFR\tx\t70\t4\nMYC\tx\t1\t5\n")
    assert by_symbol(profiles).loc["TP53"].to_dict() == {"A": 120, "B": 3}


def test_one_row_of_values_under_its_genes(panel, read_text, by_symbol):
    profiles = read_text(panel[["P1"]].T.to_csv(index=False))
    assert by_symbol(profiles)["patient"].to_dict() == panel["P1"].to_dict()


def test_genes_named_like_headings_are_genes(read_text):
    profiles = read_text("sample,SET,GC,IDS,TP53\nA,1,2,3,4\nB,5,6,7,8\n")
    assert profiles.genes["symbol"].tolist() == ["SET", "GC", "IDS", "TP53"]
