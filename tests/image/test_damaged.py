"""A damaged image gives a result or a clear error."""

from gen_ci.image.measure import measure
from gen_ci.matrix.cores import Region
from rig.fuzz import NUMBERS, fuzz


def _image(path):
    ram = Region.model_construct(origin=0x3FFE0000, size=1000)
    measure(path, "a.elf", "dsp", {"ram": ram}, with_symbols=True)


def test_images(xtensa_image, tmp_path):
    content = xtensa_image[0].read_bytes()
    assert fuzz(_image, tmp_path / "a.elf", content, NUMBERS, 400) == {"read", "refused"}
