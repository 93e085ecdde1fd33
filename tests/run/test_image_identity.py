"""A limit follows an image through a new name or form, and is never put on another one."""

import pytest

from gen_ci.compare.renames import renames

TABLE = "char table[N] = {1}; int main(void) { return 0; }"


@pytest.mark.parametrize("suffix", ["hex", "bin"])
def test_a_raw_image_that_a_script_flashes_keeps_its_limit(run, commit, write, suffix):
    matrix = f"""
        stages:
          build:
            run:
              - cc -DN=$(cat n) t.c -o app.elf
              - objcopy -j .data -O $(cat kind) app.elf app.{suffix}
            artifacts: app.{suffix}
          test:
            needs: build
            compare: {{cycles: 10}}
            tests: {{t: {{program: flash, args: [app.{suffix}], expect: {{contains: done}}}}}}
    """
    write("kind", {"hex": "ihex", "bin": "binary"}[suffix])
    write("flash", '#!/bin/sh\necho "# cost boot: $(wc -c < "$1") cycles"; echo done')
    write("t.c", TABLE)
    write("n", "16")
    commit(matrix)
    write("n", "9000")
    result = run(matrix, "--against", "HEAD")
    assert "grew by" in result.stderr, result.stdout + result.stderr


def test_data_with_its_programs_name_is_an_input(run, commit, write):
    matrix = """
        stages:
          s:
            run: cc fir.c -o fir
            compare: {cycles: 10}
            tests: {t: {program: fir, args: [fir.bin], expect: {contains: done}}}
    """
    write(
        "fir.c",
        r"""
        #include <stdio.h>
        int main(int n, char **names) {
          FILE *samples = fopen(names[1], "r");
          for (n = 0; getc(samples) != EOF; n++);
          printf("# cost fir: %d cycles\ndone\n", n);
        }
    """,
    )
    write("fir.bin", "1" * 100)
    commit(matrix)
    write("fir.bin", "1" * 200)
    result = run(matrix, "--against", "HEAD")
    assert result.returncode == 0, result.stderr


def images(write, sizes):
    write("t.c", TABLE)
    lines = (f"mkdir -p $(dirname out/{n}); cc -DN={s} t.c -o out/{n}\n" for n, s in sizes.items())
    write("build", "#!/bin/sh\n" + "".join(lines))


SIZED = "stages: {s: {run: ./build, artifacts: out, compare: {size: 256}}}"


def test_a_version_at_the_end_of_a_name_does_not_lift_the_limit(run, commit, write):
    images(write, {"app-1.2": 16, "boot.elf": 16})
    commit(SIZED)
    images(write, {"app-1.3": 9000, "boot.elf": 16})
    result = run(SIZED, "--against", "HEAD")
    assert "app-1.3 grew" in result.stderr, result.stdout + result.stderr


def test_a_new_variant_does_not_take_the_place_of_the_image(run, commit, write):
    images(write, {"app-v1.elf": 5000})
    commit(SIZED)
    images(write, {"app-v2.elf": 9000, "app-mini-v2.elf": 16})
    result = run(SIZED, "--against", "HEAD")
    assert "app-v2.elf grew" in result.stderr, result.stdout + result.stderr


def test_a_new_image_breaks_no_limit_when_others_are_removed(run, commit, write):
    images(write, {"app.elf": 16, "blinky.elf": 16, "hello.elf": 16})
    commit(SIZED)
    images(write, {"app.elf": 16, "usb_stack.elf": 9000})
    result = run(SIZED, "--against", "HEAD")
    assert result.returncode == 0, result.stderr


def test_images_that_differ_in_a_digit_are_not_swapped(run, commit, write):
    images(write, {"app-m3-1.3.elf": 16, "app-m4-1.3.elf": 9000})
    commit(SIZED)
    images(write, {"app-m3-1.4.elf": 16, "app-m4-1.4.elf": 9000})
    result = run(SIZED, "--against", "HEAD")
    assert result.returncode == 0, result.stderr


def test_images_named_after_the_commit_keep_their_limits(run, commit, write):
    images(write, {"app/3fa9c1e.elf": 16, "boot/3fa9c1e.elf": 16})
    commit(SIZED)
    images(write, {"app/b71de20.elf": 9000, "boot/b71de20.elf": 16})
    result = run(SIZED, "--against", "HEAD")
    assert "grew" in result.stderr, result.stdout + result.stderr


def test_a_tracked_image_that_the_job_rebuilds_keeps_its_limit(run, commit, write):
    matrix = """
        stages:
          s:
            run: [cc -DN=$(cat n) t.c -o app.elf, objcopy -j .data -O ihex app.elf app.hex]
            compare: {cycles: 10}
            tests: {t: {program: flash, args: [app.hex], expect: {contains: done}}}
    """
    write("flash", '#!/bin/sh\necho "# cost boot: $(wc -c < "$1") cycles"; echo done')
    write("t.c", TABLE)
    write("app.hex", ":00000001FF\n")
    write("n", "16")
    commit(matrix)
    write("n", "9000")
    result = run(matrix, "--against", "HEAD")
    assert "grew by" in result.stderr, result.stdout + result.stderr


def test_tracked_data_behind_a_link_is_an_input(run, commit, write, tmp_path):
    matrix = """
        stages:
          s:
            compare: {cycles: 10}
            tests: {t: {program: fir, args: [data/fir.bin], expect: {contains: done}}}
    """
    write("fir", '#!/bin/sh\necho "# cost fir: $(wc -c < "$1") cycles"; echo done')
    write("vectors/fir.bin", "1" * 100)
    (tmp_path / "data").symlink_to("vectors")
    commit(matrix)
    write("vectors/fir.bin", "1" * 200)
    result = run(matrix, "--against", "HEAD")
    assert result.returncode == 0, result.stderr


def test_a_hash_that_holds_a_folders_name_swaps_no_images():
    old, new = ({f"{slot}/{commit}.elf" for slot in "ab"} for commit in ("4a18649", "b963a82"))
    assert set(renames(old, new, is_alone=False)) == set(zip(sorted(old), sorted(new), strict=True))


@pytest.mark.parametrize("stage", ["build", "test"])
def test_a_tracked_image_with_no_elf_file_keeps_its_limit_if_it_is_rebuilt(
    run, commit, write, stage
):
    tests = "{t: {program: flash, args: [app.hex], expect: {contains: done}}}"
    test = f"compare: {{cycles: 10}}, tests: {tests}"
    built_here = f"stages: {{build: {{run: ./build, {test}}}}}"
    received = f"""
        stages:
          build: {{run: ./build, artifacts: app.hex}}
          test: {{needs: build, {test}}}
    """
    matrix = built_here if stage == "build" else received
    write("build", "#!/bin/sh\ncc -DN=$(cat n) t.c && objcopy -j .data -O ihex a.out app.hex")
    write("flash", '#!/bin/sh\necho "# cost boot: $(wc -c < "$1") cycles"; echo done')
    write("t.c", TABLE)
    write("app.hex", ":00000001FF\n")
    write("n", "16")
    commit(matrix)
    write("n", "9000")
    result = run(matrix, "--against", "HEAD")
    assert "grew by" in result.stderr, result.stdout + result.stderr
