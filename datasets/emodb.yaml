title: EmoDB, the Berlin Database of Emotional Speech
summary: 10 actors, 10 German sentences, seven emotions; 535 clips at 16 kHz
licence: free to use with citation; republished as CC0
citation: >-
  F. Burkhardt, A. Paeschke, M. Rolfes, W. Sendlmeier and B. Weiss (2005). A database of German emotional speech.
  Interspeech 2005, 1517–1520.
address: http://emodb.bilderbar.info
layout: wav/03a01Fa.wav is speaker, sentence, emotion and take.
verified: true
defects:
  - The cells are uneven, since only clips that listeners recognised were kept. Some speakers lack an emotion.
  - Ten speakers give wide intervals, and leave none for a background model.
download: # tested against a local server only; with no checksum to hand, the zip's CRCs and the count are checked
  address: http://emodb.bilderbar.info/download/download.zip
  megabytes: 45
  clips: 535
