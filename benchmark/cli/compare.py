"""`speakerbench compare`."""

import argparse

from benchmark.errors import InputError
from benchmark.tracking import LATEST, RUN_HELP

_EXAMPLES = f"""\
A run is {RUN_HELP}.

  speakerbench compare mfcc-gmm lsf-gmm               two systems of the latest run
  speakerbench compare RUN mfcc-gmm lsf-gmm           two systems of that run
  speakerbench compare RUN mfcc-gmm                   that system and the best other one
  speakerbench compare RUN mfcc-gmm mfcc-gmm          with and without mean subtraction
  speakerbench compare RUN_A RUN_B                    the leaders of two runs
  speakerbench compare RUN_A RUN_B mfcc-gmm           one system in two runs
  speakerbench compare RUN_A mfcc-gmm RUN_B lsf-gmm   a system from each
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _EXAMPLES, argparse.RawDescriptionHelpFormatter
    parser.add_argument("names", nargs="*", metavar="RUN|SYSTEM", help="up to two of each, A's first")
    parser.add_argument("--systems", default="", metavar="A,B", help="for systems whose names could be taken for runs")
    parser.add_argument("--cms", metavar="on|off", help="mean subtraction, for both or as on,off (default: as run)")
    parser.add_argument("--condition", metavar="NAME", help="of the main test (default: the primary cell's)")
    parser.add_argument("--duration", metavar="SECONDS|clip", help="of the main test (default: the primary cell's)")
    parser.add_argument("--environment", metavar="NAME", help="of the main test in `biased` (default: all, pooled)")


def main(options: argparse.Namespace) -> int:
    from benchmark.analysis.comparison import choose, compare
    from benchmark.corpora.vocabulary import condition_name
    from benchmark.reporting.comparison import describe
    from benchmark.reporting.console import show
    from benchmark.tracking.lookup import find_run, is_run_name

    runs = [name for name in options.names if options.systems or is_run_name(name)]
    systems = _split(options.systems) or [name for name in options.names if name not in runs]
    if len(runs) > 2 or len(systems) > 2 or not (runs or systems):
        found = f"These were taken for runs: {runs}, and these for systems: {systems}. " if runs or systems else ""
        raise InputError(f"{found}Name up to two runs and two systems.\n{_EXAMPLES}")
    settings = _split(options.cms.lower()) if options.cms else []
    if len(settings) > 2 or not set(settings) <= {"on", "off"}:
        raise InputError(f"--cms cannot be {options.cms!r}. Choose from: on, off, or one for each side, as on,off.")

    named = [find_run(name) for name in runs or [LATEST]]
    # A child's id names its system, and the systems that are typed go to the other sides in turn.
    fixed = [named[0].system, named[1].system if len(named) == 2 else None]
    if len(systems) > fixed.count(None):
        raise InputError("The id of a system's run names that system too, so there are more than two. Leave one out.")
    typed = iter(systems * 2 if len(named) == 2 or len(set(settings)) == 2 else systems)
    cms = iter(settings * 2)
    wanted = [child or (next(typed, None), next(cms, None)) for child in fixed]
    a = choose(named[0].results, *wanted[0])
    b = choose(named[-1].results, *wanted[1], besides=a)
    condition, environment = (name and condition_name(name) for name in (options.condition, options.environment))
    duration = options.duration and options.duration.lower().removesuffix("s").strip()
    show(describe(compare(a, b, condition or None, duration or None, environment or None)))
    return 0


def _split(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]
