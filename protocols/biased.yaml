# Shahin, section 5.2. docs/protocols.md describes the fields.
summary: Enrol and test on all six emotions, in environments where one emotion has sentences of its own
paper:
  key: shahin
  citation: >-
    I. Shahin, Speaker Identification Investigation and Analysis in Unbiased and Biased Emotional Talking Environments
  speakers: 50
  cms: off
  same_sentences: yes
framing: {rate: 16000, frame_ms: 30, hop_ms: 5}
speakers: 50
enrol: [neutral, anger, disgust, fear, happiness, sadness]
test: [neutral, anger, disgust, fear, happiness, sadness]
average: [neutral, anger, disgust, fear, happiness, sadness]
split: {enrol_share: 0.6}
durations: [clip]
primary: {condition: average, duration: clip}
cms: off
biased: yes

published: [lfpc-hmm, lfpc-sphmm]

comparisons:
  models:
    - [lfpc-sphmm, lfpc-hmm]
    - [lfpc-sphmm-tuned, lfpc-hmm]

claims:
  - text: Bias towards anger helps on angry speech
    higher: {system: lfpc-sphmm, environment: anger, condition: anger}
    lower: {system: lfpc-sphmm, environment: unbiased, condition: anger}
  - text: Bias towards sadness helps on sad speech
    higher: {system: lfpc-sphmm, environment: sadness, condition: sadness}
    lower: {system: lfpc-sphmm, environment: unbiased, condition: sadness}
  - text: Bias towards happiness helps on happy speech
    higher: {system: lfpc-sphmm, environment: happiness, condition: happiness}
    lower: {system: lfpc-sphmm, environment: unbiased, condition: happiness}
  - text: Bias towards disgust helps on disgusted speech
    higher: {system: lfpc-sphmm, environment: disgust, condition: disgust}
    lower: {system: lfpc-sphmm, environment: unbiased, condition: disgust}
  - text: Bias towards fear helps on fearful speech
    higher: {system: lfpc-sphmm, environment: fear, condition: fear}
    lower: {system: lfpc-sphmm, environment: unbiased, condition: fear}
  - text: Bias towards anger helps on average
    higher: {system: lfpc-sphmm, environment: anger}
    lower: {system: lfpc-sphmm, environment: unbiased}
  - text: Bias towards sadness helps on average
    higher: {system: lfpc-sphmm, environment: sadness}
    lower: {system: lfpc-sphmm, environment: unbiased}
  - text: Bias towards happiness helps on average
    higher: {system: lfpc-sphmm, environment: happiness}
    lower: {system: lfpc-sphmm, environment: unbiased}
  - text: Bias towards disgust helps on average
    higher: {system: lfpc-sphmm, environment: disgust}
    lower: {system: lfpc-sphmm, environment: unbiased}
  - text: Bias towards fear helps on average
    higher: {system: lfpc-sphmm, environment: fear}
    lower: {system: lfpc-sphmm, environment: unbiased}
  - text: Over all environments, the SPHMM beats the HMM
    higher: {system: lfpc-sphmm}
    lower: {system: lfpc-hmm}
  - text: Listeners do about as well as the SPHMM
    untestable: It takes listeners. `speakerbench listening` makes their sheet and scores it.

corpora:
  ased:
    # Only two sentences are common to all emotions, so the split is the paper's own: by repetition.
    split: {by: repetition}
    departures:
      - The speech is Amharic and not American English.
      - Speakers recorded in rooms of their own, so the room helps to identify them.
  simulated:
    folds: 2
    split: {by: sentence}
    simulation:
      speakers: 62
      conditions: [neutral, anger, disgust, fear, happiness, sadness]
      sentences: 4
      specific_sentences: 4
      seconds: 1.2
