"""Adds to pyproject.toml the compiled part, which pip leaves out if there is no compiler."""

from setuptools import Extension, setup  # type: ignore[import]

numbers = Extension(
    "seam._numbers", ["numbers.cpp"], extra_compile_args=["-std=c++17"], optional=True
)
setup(ext_modules=[numbers])
