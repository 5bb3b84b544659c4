title: ASED, the Amharic Speech Emotion Dataset, version 1
summary: 65 speakers, five emotions, common and emotion-specific Amharic sentences; 2,474 clips at 16 kHz
licence: none stated; the makers ask for a citation
citation: >-
  E. A. Retta, E. Almekhlafi, R. Sutcliffe, M. Mhamed, H. Ali and J. Feng (2022). A New Amharic Speech Emotion Dataset
  and Classification Benchmark. ACM Transactions on Asian and Low-Resource Language Information Processing.
  doi:10.1145/3529759.
address: https://github.com/Ethio2021/ASED_V1
layout: 05Angry/a5-03-01-02-50.wav is emotion, sentence, repetition, sex and speaker.
verified: true
defects:
  - Speakers recorded in rooms of their own, so the room helps to identify them.
  - There is no disgust.
  - That sentences 01 and 02 are the common ones is inferred from the counts of clips; the makers do not say.
  - Only 19 speakers have both common and specific sentences, 15 of them with at least 16 of the 20 common clips.
  - Five files have the wrong sex code. A speaker's sex is what most of their files say.
  - One name has a capital S, and four pairs of files are identical.
download: # tested against a local server only; the digest is of the clips at this commit
  address: https://github.com/Ethio2021/ASED_V1/archive/30fee0345cbd37e12dd725fbe69f90522cffb046.zip
  megabytes: 240
  clips: 2474
  digest: 15be54be0ae92ccf600619c4d67e1c3a5c4f6c4d853e1a63ccdc055b604d381c
