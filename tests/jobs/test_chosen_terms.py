import pytest

from roomlens_jobs.chosen_terms import read_log
from roomlens_jobs.errors import FeedError
from roomlens_jobs.settings import Settings


def read(folder, content):
    (file := folder / "log.csv").write_text(content)
    return read_log(str(file), Settings()).pairs


@pytest.mark.parametrize("header", ["text,term\n", "TEXT;Term\r\n", "Searches of May\n\ntext\tterm\n"])
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, header):
    separator = next(mark for mark in ",;\t" if mark in header)
    rows = f"A cold night{separator}Log  Fire\n\n" * 200 + f"no term{separator}\nquiet{separator}no children\n"
    assert read(tmp_path, header + rows) == [("A cold night", "log fire")] * 200


def test_a_log_too_short_to_learn_from_is_refused(tmp_path):
    with pytest.raises(FeedError, match="has 3 rows with both"):
        read(tmp_path, "text,term\n" + "cold,fire\n" * 3)
