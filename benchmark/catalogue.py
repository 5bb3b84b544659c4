"""The names of the built-in features, models and fusions. It imports none of them, so that listing them is instant."""

from typing import Literal, NamedTuple

# grid: every combination runs by default. extended: joins the default as listed in EXTENDED and ROBUST.
# optional: runs when it is named. internal: serves a model or the audit.
Tier = Literal["grid", "extended", "optional", "internal"]


class Entry(NamedTuple):
    target: str  # module:Class, below benchmark.features or benchmark.models
    tier: Tier
    summary: str


FEATURES = {  # in the order that the names of fusions use
    "mfcc": Entry("mfcc:Mfcc", "grid", "19 mel-frequency cepstral coefficients"),
    "lsf": Entry("lsf:Lsf", "grid", "16 line spectral frequencies"),
    "tesbcc": Entry("tesbcc:Tesbcc", "grid", "19 cepstra of the energy in 30 Nyquist subbands"),
    "ttesbcc": Entry("tesbcc:Ttesbcc", "grid", "the same with Teager energy"),
    "wif": Entry("wif:Wif", "grid", "weighted instantaneous frequency in 25 Gabor bands"),
    "lfpc": Entry("lfpc:Lfpc", "grid", "power in 16 log-spaced bands"),
    "lfcc": Entry("lfcc:Lfcc", "extended", "linear-frequency cepstral coefficients"),
    "encoder": Entry("encoder:Encoder", "optional", "a pretrained Hugging Face speech encoder's embedding"),
    "prosody": Entry("prosody:Prosody", "internal", "pitch, voicing and energy, for the SPHMM"),
    "nonspeech": Entry("audit:NonSpeech", "internal", "the LFCC of a clip's pauses"),
    "level": Entry("audit:Level", "internal", "the level of each frame"),
}

MODELS = {
    "gmm": Entry("gmm:Gmm", "grid", "16 diagonal Gaussians per speaker"),
    "hmm": Entry("hmm:Hmm", "grid", "an ergodic HMM of 9 states with 10 Gaussians each"),
    "sphmm": Entry("sphmm:Suprasegmental", "grid", "the HMM with 3 suprasegmental states of prosody on top"),
    "cosine": Entry("cosine:Cosine", "optional", "cosine between mean vectors, for pretrained embeddings"),
    "gmm-sklearn": Entry("reference:SklearnGmm", "optional", "the GMM by scikit-learn"),
    "hmmlearn": Entry("reference:HmmlearnHmm", "optional", "the HMM by hmmlearn"),
    "shuffled": Entry("shuffled:Shuffled", "internal", "the GMM, enrolled with shuffled speaker labels"),
}

PCA_PAIRS = ("mfcc+lsf", "tesbcc+lsf", "tesbcc+mfcc")

RULES = {
    "vote": "two of three agreeing classifiers win, otherwise the weighted sum decides",
    "sum": "the weighted sum of the classifiers' posteriors",
}

WEIGHTINGS = {
    "equal": "the same weight for each",
    "published": "Jawarkar's weights, for mfcc.lsf.tesbcc",
    "tuned": "by Optuna, cross-fitted over speakers",
}

PUBLISHED_WEIGHTS = {("mfcc", "lsf", "tesbcc"): (0.25, 0.25, 0.5)}
PUBLISHED_ALPHA = 0.5

# The (feature, model) pairs beyond the papers that stand alone in the full grid.
EXTENDED: tuple[tuple[str, str], ...] = (("lfcc", "gmm"),)

# `robust` is this weighted sum of raw scores: (feature, model, weight).
ROBUST: tuple[tuple[str, str, float], ...] = (("lfcc", "gmm", 1.0),)
