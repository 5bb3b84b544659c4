"""Measures a gallery's false acceptances and rejections on CREMA-D, with strangers whom it has never heard.

Usage: python open_set.py CREMA_D_FOLDER [GALLERY_SIZE] [SYSTEM]

The gallery enrols on five neutral sentences. Of the other speakers, half are background and half are strangers. The
threshold is set once on the enrolment alone, and once on two further sentences in every emotion. The remaining five
sentences are tested.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import benchmark

ENROL, HELD_OUT = ("TIE", "IOM", "TAI", "IWL", "ITH"), ("IWW", "MTI")
SILENT = "1076_MTI_SAD_XX"


def main(folder: str, size: str = "39", system: str = "robust") -> None:
    files = sorted(file for file in Path(folder).resolve().rglob("1???_*") if file.stem != SILENT)
    clips = pd.DataFrame(
        [(file, *file.stem.split("_")[:3]) for file in files], columns=["path", "speaker", "text", "condition"]
    )
    place = pd.factorize(clips["speaker"])[0]
    enrolled, background = place < int(size), (place >= int(size)) & (place % 2 == 0)
    enrols = enrolled & clips["text"].isin(ENROL) & (clips["condition"] == "NEU")
    clips["role"] = np.select(
        [enrols, enrolled & clips["text"].isin(HELD_OUT), background], ["enrol", "test", "background"], ""
    )
    tests = clips[~background & ~clips["text"].isin(ENROL + HELD_OUT)]

    rows = {}
    for name, roles in (("enrolment", ["enrol", "background"]), ("emotional clips", ["enrol", "background", "test"])):
        with tempfile.TemporaryDirectory() as work:
            clips[clips["role"].isin(roles)].to_csv(manifest := Path(work, "manifest.csv"), index=False)
            answers = benchmark.enrol(Path(work, "gallery"), manifest, system=system).identify(tests["path"])
        answers.index, member = tests.index, enrolled[tests.index]
        for speech, chosen in (("neutral", tests["condition"] == "NEU"), ("emotional", tests["condition"] != "NEU")):
            rows[name, speech] = {
                "strangers accepted": answers["known"][chosen & ~member].mean(),
                "members rejected": 1 - answers["known"][chosen & member].mean(),
                "members misnamed": (answers["known"] & (answers["speaker"] != tests["speaker"]))[
                    chosen & member
                ].mean(),
            }
    print((100 * pd.DataFrame(rows).T.rename_axis(["threshold set on", "tested on"])).round(1).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
