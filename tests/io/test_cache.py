import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dehazelab.io.cache import entry_path, read_entry, trim, write_entry


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DEHAZELAB_CACHE", str(tmp_path))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(min_size=1), st.data())
def test_any_damage_is_noticed(contents, data):
    write_entry(entry := entry_path("graphs", contents), contents)
    assert read_entry(entry) == contents
    stored = entry.read_bytes()
    at = data.draw(st.integers(0, len(stored) - 1))
    for damaged in (stored[:at], stored[:at] + bytes([stored[at] ^ 1]) + stored[at + 1 :]):
        entry.write_bytes(damaged)
        assert read_entry(entry) is None


def test_the_least_recently_used_entries_go_first(monkeypatch):
    entries = [entry_path("images", number) for number in range(4)]
    for age, entry in enumerate(entries):
        write_entry(entry, bytes(992))
        os.utime(entry, (age, age))
    read_entry(entries[0])
    monkeypatch.setenv("DEHAZELAB_CACHE_GB", "2e-6")
    trim()
    assert [entry.exists() for entry in entries] == [True, False, False, True]


def test_the_command_shows_the_cache_and_clears_only_its_entries(command, tmp_path, capsys):
    write_entry(entry := entry_path("images", 1), bytes(2_000_000))
    (photo := entry.with_name("photo.jpg")).write_text("a user's own")
    for arguments, megabytes in (([], "2.0"), (["--clear"], "0.0")):
        with pytest.raises(SystemExit, match="0"):
            command("cli.app", "cache", *arguments)
        assert megabytes in next(x for x in capsys.readouterr().out.splitlines() if " images" in x)
    assert photo.exists() and not entry.exists()
