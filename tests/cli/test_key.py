import hashlib
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from tests.lending.package.lender import run
from xai_desktop.errors import XaiError
from xai_desktop.lending.signing import is_trusted, laptop_key, read_key

SOME = "0123-4567-89AB-CDEF-0123-4567-89AB-CDEF"


def pem(key, passphrase=None):
    locked = passphrase and serialization.BestAvailableEncryption(passphrase)
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8)
    return key.private_bytes(*form, locked or serialization.NoEncryption())


def test_a_new_key_is_a_private_standard_file_that_is_trusted_here(tmp_path):
    code, out, _ = run("key", "--out", file := tmp_path / "bank.key", "--name", "Crédit\nExample")
    public = serialization.load_pem_private_key(file.read_bytes(), None).public_key()
    digest = hashlib.sha256(public.public_bytes_raw()).hexdigest()
    assert (code, out.strip().replace("-", "").lower()) == (0, digest[:32])
    assert sys.platform == "win32" or file.stat().st_mode & 0o777 == 0o600
    assert run("key")[1] == f"{out.strip()}  Crédit Example\n"
    public.verify(bytes.fromhex(read_key(file).sign(b"words")), b"words")


def test_a_key_never_replaces_a_file(tmp_path):
    (file := tmp_path / "bank.key").write_text("precious")
    code, _, err = run("key", "--out", file)
    assert (code, "never replaces" in err, file.read_text("utf-8")) == (2, True, "precious")
    assert run("key", "--out", tmp_path / "no" / "bank.key")[0] == 2
    assert run("key")[1] == ""


def test_trust_is_given_and_withdrawn_however_it_is_typed():
    assert run("key", "--trust", SOME.lower().replace("-", " ", 3).replace("-", "–", 1))[0] == 0
    assert run("key")[1] == f"{SOME}\n"
    assert run("key", "--distrust", SOME.replace("-", ""))[0] == 0
    assert not is_trusted(SOME)
    assert run("key", "--distrust", SOME)[0] == 2
    for wrong in (SOME[:-1], SOME.replace("0", "O"), "../" + SOME[3:], ""):
        assert "8 groups of 4" in run("key", "--trust", wrong)[2]


def test_no_part_of_the_key_is_taken_for_its_name(tmp_path):
    run("key", "--out", file := tmp_path / "bank.key", "--name", "Head office")
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r"))
    assert read_key(file).name == "Head office"


def test_keys_from_other_programs(tmp_path):
    file, key = tmp_path / "lender.pem", ed25519.Ed25519PrivateKey.generate()
    file.write_bytes(pem(key).replace(b"\n", b"\r\n"))
    assert read_key(file).public == key.public_key().public_bytes_raw().hex()
    assert read_key(file).name == "lender"
    other_kind = pem(ec.generate_private_key(ec.SECP256R1()))
    faults = {pem(key, b"secret"): "passphrase", other_kind: "Ed25519", pem(key)[:60]: "damaged"}
    for content, words in faults.items():
        file.write_bytes(content)
        with pytest.raises(XaiError, match=words):
            read_key(file)


def test_a_profile_has_one_key_of_its_own_which_signs_no_package():
    with ThreadPoolExecutor(4) as pool:
        (only,) = set(pool.map(lambda _: laptop_key().fingerprint, range(4)))
    assert not is_trusted(only)
