"""The outputs have the stored digests of their arithmetic version, so the paths cannot all move together."""

import pinned_bits
import pytest

ADVICE = "bits moved: docs/arithmetic.md says how to raise the version and renew the digests"


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
@pytest.mark.parametrize("case", pinned_bits.CASES)
def test_the_outputs_have_the_stored_digests(bin_dir, case, backend):
    expected = {
        name: digest for name, digest in pinned_bits.stored(bin_dir).items() if name.split("/")[0] == case
    }
    assert expected
    assert pinned_bits.measure(bin_dir, case, "--backend", backend) == expected, ADVICE


def test_every_stored_digest_has_its_case(bin_dir):
    assert {name.split("/")[0] for name in pinned_bits.stored(bin_dir)} == set(pinned_bits.CASES)


def test_a_released_versions_digests_cannot_be_renewed(bin_dir, tmp_path, monkeypatch):
    path = tmp_path / "arithmetic-0.txt"
    text = f"{pinned_bits.RELEASED}\n{'0' * 64}  direct-sum/bodies\n"
    path.write_text(text)
    monkeypatch.setattr(pinned_bits, "digest_file", lambda _: path)
    monkeypatch.setattr(pinned_bits, "CASES", {"direct-sum": pinned_bits.CASES["direct-sum"]})
    with pytest.raises(SystemExit, match="direct-sum/bodies changed"):
        pinned_bits.renew(bin_dir)
    assert path.read_text() == text
