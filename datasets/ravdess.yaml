title: RAVDESS, the Ryerson Audio-Visual Database of Emotional Speech and Song
summary: 24 actors, two English sentences, eight emotions; 1,440 clips at 48 kHz
licence: CC BY-NC-SA 4.0 (no commercial use)
citation: >-
  S. R. Livingstone and F. A. Russo (2018). The Ryerson Audio-Visual Database of Emotional Speech and Song (RAVDESS).
  PLoS ONE 13(5), e0196391.
address: https://zenodo.org/records/1188976
layout: >-
  Actor_07/03-01-05-02-01-02-07.wav is modality, channel, emotion, intensity, sentence, repetition and speaker.
verified: false
defects:
  - The loader is tested on generated files in the documented layout, and has not met the real corpus.
  - A speaker has only four neutral clips, and there are only two sentences.
  - Five files are stereo, and one pair is identical.
  - Some copies hold the whole tree twice. The second tree, and any song, is listed as excluded.
download: # tested against a local server only
  address: https://zenodo.org/records/1188976/files/Audio_Speech_Actors_01-24.zip
  megabytes: 208
  clips: 1440
  md5: bc696df654c87fed845eb13823edef8a
