"""`run.py` names a system that cannot work before it installs anything."""

import platform
import sys

import pytest

import run


@pytest.mark.parametrize(
    ("system", "machine", "libc", "said"),
    [
        ("darwin", "x86_64", ("", ""), "Intel Macs"),
        ("win32", "ARM64", ("", ""), "x86-64 Python"),
        ("linux", "x86_64", ("musl", "1"), "glibc 2.28"),
        ("linux", "x86_64", ("glibc", "2.17"), "glibc 2.28"),
        ("linux", "riscv64", ("glibc", "2.36"), "riscv64"),
        ("darwin", "arm64", ("", ""), "installing"),
        ("win32", "AMD64", ("", ""), "installing"),
        ("linux", "aarch64", ("glibc", "2.36"), "installing"),
    ],
)
def test_only_a_supported_system_is_set_up(monkeypatch, system, machine, libc, said):
    monkeypatch.setattr(run, "set_up", lambda testing: sys.exit("installing"))
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "libc_ver", lambda: libc)
    with pytest.raises(SystemExit, match=said), monkeypatch.context() as briefly:
        briefly.setattr(sys, "platform", system)
        run.main([])
