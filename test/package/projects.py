"""Small projects of a user's."""

import os

from harness import ROOT, output_of, program

SAMPLE = ROOT / "examples" / "choose-buffer.spvasm"

# Valid as C and as C++. It defines names that the library uses inside, which must not clash.
APP = r"""
#include <spv-legalize.h>
#include <stdio.h>

int map_get = 1, arena_alloc = 2, read_module = 3;

int main(void)
{
    static char text[1 << 16];
    size_t size = fread(text, 1, sizeof text, stdin);
    spvl_result *result;
    spvl_status status = spvl_legalize(NULL, text, size, &result);
    fwrite(spvl_result_words(result), 4, spvl_result_word_count(result), stdout);
    spvl_result_destroy(result);
    return status != SPVL_OK;
}
"""


def write_project(folder, languages, body):
    folder.mkdir(exist_ok=True)
    (folder / "app.c").write_text(APP)
    (folder / "app.cpp").write_text(APP)
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(user {languages})\n{body}"
    )


def configure(folder, env, *flags):
    output_of(program("cmake"), "-S", folder, "-B", folder / "build", *flags, env=env)


def build(folder, env, *flags):
    jobs = f"--parallel={os.cpu_count()}"
    return output_of(
        program("cmake"), "--build", folder / "build", jobs, *flags, env=env, timeout=900
    ).decode()


def legalized_by(app, **options):
    return output_of(app, input=SAMPLE.read_bytes(), **options)
