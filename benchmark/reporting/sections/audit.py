"""The leakage audit: what identifies a speaker besides their voice."""

from benchmark.reporting.cells import number
from benchmark.reporting.document import Column, Marked, Paragraph, Section, Table, tidy
from benchmark.reporting.view import Row, RunView

# check → what it uses, and what it means if that is above chance
_CHECKS = {
    "non-speech": (
        "Only the pauses around the speech",
        "The pauses alone identify the speaker {}. So the recording (room, microphone or session) gives speakers "
        "away, and these accuracies may not hold in other recording conditions.",
    ),
    "level": (
        "Only the loudness of each frame",
        "Loudness alone identifies the speaker {}. So speakers differ in level, by habit or by recording gain.",
    ),
    "shuffled labels": (
        "Speech enrolled under shuffled names",
        "With shuffled labels, the speaker is still identified {}. That happens by luck in about one run in forty. "
        "If another seed gives the same, labels reach the models by another route and no result can be trusted.",
    ),
}


def audit(run: RunView) -> Section:
    rows = run.primary_rows("audit")
    table = Table(
        "leakage-audit",
        "SIA from what should not identify anyone",
        [
            *(Column("Check"), Column("Evidence"), Column("SIA (%)", "number"), Column("95% interval", "interval")),
            *(Column("Chance (%)", "number", muted=True), Column("Above chance")),
        ],
        [
            [
                *(row.check, _CHECKS[row.check][0], row.sia, (row.ci_low, row.ci_high), row.chance),
                Marked("yes", strong=True, tone="bad") if leaks(row) else "no",
            ]
            for row in rows
        ],
        ["On the trials that rank the systems. A check is above chance when its whole interval is."],
    )
    findings = [meaning(row) for row in rows if leaks(row)] or [
        "No check is clearly above chance, so this audit finds no sign that anything but the voice identifies speakers."
    ]
    return Section("Leakage audit", [*map(Paragraph, findings), tidy(table)] if rows else [])


def leak_warning(run: RunView) -> str:
    """The gravest finding, if any, for the first screen."""
    found = {row.check: row for row in run.primary_rows("audit") if leaks(row)}
    return next((meaning(found[check]) for check in ("shuffled labels", "non-speech") if check in found), "")


def leaks(row: Row) -> bool:
    return bool(row.ci_low > row.chance)


def meaning(row: Row) -> str:
    how_often = f"{number(row.sia)}% of the time, where chance is {number(row.chance)}%"
    return _CHECKS[row.check][1].format(how_often)
