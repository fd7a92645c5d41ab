import pytest
from graphgonet_dashboard.server.allow_list import SignIn, SignInFile, id_entry, read_sign_in

from graphgonet_core.errors import InputError

FILE = 'server_metadata_url = ""\nclient_id = ""\nclient_secret = "hush"\nallow = ["ann"]\n'
ALLOW = (
    "*@hospital.example",
    "guest@mail.example",
    "u-42",
    "group:pathology",
    " Entra:T1/O1 ",
    "entra:t1/g1",
    "entra:t2/*",
)
ANN = {"email": "ANN@hospital.example", "email_verified": True}
GOOGLE = ANN | {"iss": "https://accounts.google.com"}


@pytest.mark.parametrize(
    ("claims", "refusal"),
    [
        (ANN, None),
        (ANN | {"email_verified": False}, "unverified"),
        (ANN | {"email": "ann@hospital.example.org"}, "not_listed"),
        ({"sub": "*@hospital.example"}, "not_listed"),
        ({"sub": "group:pathology"}, "not_listed"),
        ({"sub": "u-42"}, None),
        ({"groups": ["staff", "pathology"]}, None),
        ({"groups": "former pathology"}, "not_listed"),
        (GOOGLE | {"hd": "hospital.example"}, None),
        (GOOGLE, "personal_account"),
        (GOOGLE | {"iss": "accounts.google.com", "hd": "other.example"}, "personal_account"),
        (GOOGLE | {"email": "guest@mail.example"}, None),
        ({"tid": "t1", "oid": "o1"}, None),
        ({"tid": "t1", "oid": "o2", "groups": ["g1"]}, None),
        ({"tid": "t2", "oid": "o2"}, None),
        ({"tid": "t3", "oid": "o1", "groups": ["g1"]}, "not_listed"),
        ({"tid": "t1", "oid": "o2", "email": "ann@hospital.example"}, "address_unusable"),
        ({"tid": "t1", "oid": "o2", "_claim_names": {"groups": "src1"}}, "too_many_groups"),
    ],
)
def test_who_is_admitted_and_why_not(claims, refusal):
    sign_in = SignIn(server_metadata_url="", client_id="", client_secret="", allow=ALLOW)
    assert sign_in.refusal({"sub": "1"} | claims) == refusal


@pytest.mark.parametrize("claims", [{"sub": "1"}, {"sub": "auth0|a:b"}, {"sub": "1", "tid": "t", "oid": "o"}])
def test_the_id_that_a_refused_person_is_shown_would_admit_them(claims):
    assert SignIn(server_metadata_url="", client_id="", client_secret="", allow=[id_entry(claims)]).allows(
        claims
    )


def test_an_edit_counts_at_once_unless_it_breaks_the_file(tmp_path, caplog):
    (path := tmp_path / "sign-in.toml").write_text(FILE)
    file = SignInFile(path)
    path.write_text(FILE.replace('"ann"]', '"bob"'))
    assert file.current().allow == ("ann",) and "stays in force" in caplog.text
    path.write_text(FILE.replace('"ann"', ""))
    assert file.current().allow == ()


@pytest.mark.parametrize(
    ("text", "message"), [(FILE.replace("allow", "#"), "allow: field required"), ("a b", "not valid TOML")]
)
def test_a_faulty_file_is_explained_without_its_secret(tmp_path, text, message):
    (tmp_path / "sign-in.toml").write_text(text)
    with pytest.raises(InputError, match=message) as error:
        read_sign_in(tmp_path / "sign-in.toml")
    assert "hush" not in str(error.value)
