# Shahin's own size and design: five sentences said fifteen times, nine to enrol and six to test.
extends: biased
summary: The biased protocol at the paper's size (22,500 clips per database) and with its same-sentence split
split: {by: repetition, enrol_share: 0.6}
folds: 1
corpora:
  simulated:
    simulation: {speakers: 50, sentences: 5, specific_sentences: 5, takes: 15, seconds: 1.5}
