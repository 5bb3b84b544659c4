"""How a run departs from the paper's design, in words."""

import pandas as pd

from benchmark.analysis.evaluation import Evaluation
from benchmark.pipeline.plan import Plan
from benchmark.pipeline.survey import Survey


def cautions(plan: Plan, survey: Survey, run: Evaluation) -> list[str]:
    """The departures that change how every figure is to be read, which the terminal shows too."""
    protocol, folds, settings, passed_over = (
        plan.protocol,
        survey.design.folds,
        plan.settings,
        survey.design.passed_over,
    )
    rates = ", ".join(map(str, sorted(folds.clips["rate"].unique())))
    statements = {
        "The speech is simulated, so the results say nothing about real speech.": plan.manifest.speech == "simulated",
        "The whisper is converted from normal speech, so the results say nothing about real whisper.": plan.manifest.speech
        == "converted",
        f"The corpus has no more speakers to give: {protocol.speakers} were asked for.": len(folds.speakers)
        < protocol.speakers
        and folds.by != "role",
        f"These speakers lack the clips to be in the gallery: {', '.join(passed_over)}.": bool(passed_over),
        "This is a development gallery, apart from the protocol's own.": protocol.gallery == "development",
        "Same-sentence variant: enrolment and test share sentences, though no recording.": folds.shares_sentences,
        f"The clips have mixed rates ({rates} Hz), and all were brought to one bandwidth.": folds.clips[
            "rate"
        ].nunique()
        > 1,
        f"Systems are ranked on {run.primary.condition}, {run.primary.duration}, since the corpus cannot fill the protocol's primary cell.": run.primary
        != protocol.primary,
        f"Test clips passed through random channels with noise at {settings.channel_snr or 0:g} dB SNR.": settings.channel_snr
        is not None,
    }
    return [statement for statement, holds in statements.items() if holds]


def departures(plan: Plan, survey: Survey, run: Evaluation, splits: pd.DataFrame) -> list[str]:
    protocol, paper, folds = plan.protocol, plan.protocol.paper, survey.design.folds
    enrolled = splits[splits["role"] == "enrol"].groupby(["fold", "environment", "speaker"])["seconds"].sum().mean()
    missing = [name for name in protocol.test if name not in run.cells.conditions]
    changed = [
        c.name
        for c in (*plan.components.features.values(), *plan.components.models.values())
        if c.settings != "{}" and c.tier == "grid" and not c.plugin
    ]
    sentences_known = (folds.clips["text"] != "").all()
    statements = {
        f"The gallery has {len(folds.speakers)} speakers where the paper's has {paper.speakers}.": len(folds.speakers)
        != paper.speakers,
        f"Enrolment is {enrolled:.0f} s of speech per speaker where the paper's is {paper.enrol_seconds or 0:g} s.": bool(
            paper.enrol_seconds and abs(enrolled / paper.enrol_seconds - 1) > 0.1
        ),
        f"Enrolment is cut at {protocol.enrol_seconds or 0:g} s per speaker.": bool(protocol.enrol_seconds),
        f"No clip tests {', '.join(missing)}.": bool(missing),
        "Enrolment and test share no sentence, where the paper's share all.": paper.same_sentences
        and sentences_known
        and not folds.shares_sentences,
        "Not every clip's sentence is known, so enrolment and test may share some.": not sentences_known,
        "The manifest's roles take the place of the protocol's split.": folds.by == "role",
        f"Each speaker's {folds.by}s are split on their own, so one speaker may enrol on a {folds.by} that tests another.": folds.per_speaker
        and folds.by != "recording",
        f"The corpus allows {len(folds.enrol)} of the {protocol.folds} folds.": len(folds.enrol) < protocol.folds
        and folds.by != "role",
        f"The audio is analysed at {survey.rate} Hz where the paper's is at {protocol.framing.rate} Hz, with the same frame times.": survey.rate
        != protocol.framing.rate,
        f"Spans start every {protocol.hop_seconds:g} s where the paper's start at every frame.": len(protocol.durations)
        > 1
        and 1000 * protocol.hop_seconds > 1.5 * protocol.framing.hop_ms,
        f"The protocol changes the parameters of {', '.join(changed)}.": bool(changed),
        "Each emotion's clips are cut to equal amounts of speech in all environments.": protocol.biased,
    }
    return [*protocol.departures, *(statement for statement, holds in statements.items() if holds)]
