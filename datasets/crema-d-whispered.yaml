title: CREMA-D with simulated whisper
summary: CREMA-D's 91 real neutral voices, each clip also converted to a simulated whisper
licence: Open Database License 1.0, as CREMA-D
citation: >-
  H. Cao, D. G. Cooper, M. K. Keutmann, R. C. Gur, A. Nenkova and R. Verma (2014). CREMA-D: Crowd-sourced Emotional
  Multimodal Actors Dataset. IEEE Transactions on Affective Computing 5(4), 377–390. The conversion is speakerbench's.
address: https://github.com/CheyneyComputerScience/CREMA-D
layout: CREMA-D's own files. A clip is converted when it is read, and no converted audio is stored.
made_from: crema-d
verified: true
defects:
  - The whisper is simulated, by noise excitation, removal of the glottal tilt and raised formants.
  - A whispered clip keeps the timing, room and microphone of its neutral original, which real whisper does not.
  - A system that learns from the same conversion proves nothing about real whisper.
