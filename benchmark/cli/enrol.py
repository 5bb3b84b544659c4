"""`speakerbench enrol`."""

import argparse
import shlex

from benchmark.cli.options import add_settings
from benchmark.words import counted

_SETTINGS = ("background", "cms", "seed", "jobs", "data_dir", "cache_dir")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gallery", help="the gallery's folder; if it exists, the speakers are added to it")
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="SOURCE",
        help="a manifest, a corpus, or a folder of speaker/*.wav; with --speaker, audio files",
    )
    parser.add_argument("--speaker", metavar="NAME", help="whose recordings the sources are")
    parser.add_argument("--system", metavar="NAME", help="any system of the benchmark (default: robust)")
    parser.add_argument(
        "--rate", type=int, metavar="HZ", help="the highest rate to work at; later recordings need at least this"
    )
    parser.add_argument("--protocol", metavar="NAME", help="gives the framing and any plug-ins (default: emotional)")
    add_settings(parser, _SETTINGS)


def main(options: argparse.Namespace) -> int:
    from benchmark.gallery.enrolment import enrol

    chosen = {name: getattr(options, name) for name in ("speaker", "system", "rate", "protocol", *_SETTINGS)}
    gallery = enrol(options.gallery, *options.sources, **chosen)
    made, count = gallery.recogniser, len(gallery.speakers)
    seconds = sum(voice.lengths.sum() for voice in gallery.voices.values()) / made.grid.frame_rate
    print(
        f"{options.gallery}: {counted(count, 'speaker')}, {seconds:,.0f} s of speech, {made.system.name} at "
        f"{made.grid.rate} Hz{f', with a background of {gallery.background}' if gallery.background else ''}."
    )
    if (calibration := gallery.calibration) is None:
        print("Enrol a second speaker before identifying.")
        return 0
    print(
        f"Below a confidence of {calibration.threshold:.3g} the answer is unknown. On {calibration.n_clips} held-out "
        f"clips ({calibration.held_out}), that rejects {calibration.equal_error:.1f}% of members and accepts as many "
        "strangers. Speech in other emotions or rooms is rejected far more often: `identify --threshold` moves it.\n"
        f"Next: speakerbench identify {shlex.quote(options.gallery)} FILE"
    )
    return 0
