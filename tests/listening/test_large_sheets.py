"""The spreadsheet reader on a form other than the manifest's, at any size."""

import pytest

from benchmark.corpora.spreadsheet import Form, numbers, read_columns
from benchmark.errors import InputError

FORM = Form("score file", ("trial_id", "score"), {"trialid": "trial_id", "score": "score"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_columns_as_a_spreadsheet_saves_them(isolated, encoding):
    lines = [
        "sep=;",
        "",
        "Score;Trial ID;Note",
        "-1,5; café ;x",
        ";;",
        "",
        "'2e1;'=1+1;",
        "Score;Trial ID;",
        'x;="007"',
    ]
    (file := isolated / "scores.csv").write_bytes("\r\n".join(lines).encode(encoding))
    table = read_columns(file, FORM, numeric="score")
    assert table["trial_id"].to_dict() == {4: "café", 7: "=1+1", 9: "007"}
    assert numbers(table["score"]).fillna(0).tolist() == [-1.5, 20, 0]


def test_a_decimal_comma_never_cuts_a_number_short(isolated):
    (file := isolated / "scores.csv").write_text("trial_id,score\nt1,1,5\n")
    with pytest.raises(InputError, match=r"line 2.*double quotes"):
        read_columns(file, FORM, numeric="score")
