"""One name for each organ, whether it comes from a cohort's labels or is typed as a biopsy's site."""

import re

_OTHER_NAMES = {
    "adrenal gland": "adrenal, adrenals, suprarenal, adrenal cortex",
    "bladder": "urinary bladder, urothelium, ureter, ureteral",
    "blood": "whole blood, peripheral blood",
    "bone": "vertebra, spine, rib, femur",
    "bone marrow": "marrow",
    "brain": "cerebrum, cerebral cortex, cerebellum, cns, spinal cord",
    "breast": "mammary gland",
    "cervix": "cervix uteri, uterine cervix, vagina",
    "colorectum": "colon, rectum, colorectal, large bowel, large intestine, caecum, cecum, sigmoid",
    "fallopian tube": "uterine tube",
    "fat": "adipose, adipose tissue",
    "gallbladder": "gall bladder",
    "head and neck": "mouth, oral cavity, tongue, larynx, pharynx, oropharynx",
    "kidney": "renal, kidneys",
    # What lies beside a cholangiocarcinoma, and is labelled normal bile duct, is liver.
    "liver": "hepatic, bile duct",
    "lung": "pulmonary, lungs, bronchus",
    "lymph node": "lymph nodes, lymphnode, lymphoid, node, nodal, ln, tonsil",
    "muscle": "skeletal muscle",
    "oesophagus": "esophagus",
    "ovary": "ovarian, ovaries, adnexa",
    "pancreas": "pancreatic",
    "peritoneum": "peritoneal, omentum, omental, mesentery",
    "pleura": "pleural",
    "prostate": "prostate gland",
    "salivary gland": "salivary, parotid",
    "skin": "cutaneous, subcutaneous",
    "small intestine": "small bowel, duodenum, jejunum, ileum",
    "stomach": "gastric",
    "testis": "testicle, testes",
    "thyroid": "thyroid gland",
    "uterus": "endometrium, uterine, corpus uteri",
}
_ORGANS = {other: organ for organ, others in _OTHER_NAMES.items() for other in others.split(", ")}


def organ_name(text: str) -> str:
    """
    >>> organ_name(" Lymph_Node"), organ_name("Colon"), organ_name("Head & neck"), organ_name("Eye")
    ('lymph node', 'colorectum', 'head and neck', 'eye')
    """
    name = re.sub(r"[\s_-]+", " ", text.casefold().replace("&", " and ")).strip()
    return _ORGANS.get(name, name)
