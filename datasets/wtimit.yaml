title: wTIMIT, whispered TIMIT
summary: 48 speakers, TIMIT's English sentences, read normally and in real whisper; 44.1 kHz
licence: given on request, on its maker's terms
citation: >-
  B. P. Lim (2010). Computational differences between whispered and non-whispered speech. PhD thesis, University of
  Illinois at Urbana-Champaign.
address: Boon Pang Lim, University of Illinois at Urbana-Champaign
layout: TRAIN/normal/US/116/s116u180n.WAV is speaker, sentence, and n for normal or w for whisper. WAV or SPHERE.
verified: false
defects:
  - The loader is tested on generated files in the documented layout, and has not met the real corpus.
  - The file names do not give a speaker's sex, so there are no results by sex unless a manifest adds it.
  - A sentence's number is taken to mean the same words for every speaker and in both styles.
  - The speakers are from Singapore and the United States, and accent helps to tell the two groups apart.
