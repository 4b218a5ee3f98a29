format_version: 1
title: Breast DCE-MRI (tumours)
version: '1.0'
task: lesions
architecture: shifted_unet
network:
  stem_width: 24
  stage_widths: [64, 96]
  encoder_blocks: 2
  decoder_blocks: 1
  head_width: 16
  ffn_ratio: 2
  kernel_size: 3
  shift_size: 3
  head: fine
  convolution_widths: [40]
input: {size: 96, spacing_mm: 1.0, thinnest_slice_mm: 2.0}
postprocessing: {outline_score: 0.4, smallest_mm: 5.0, least_confidence: 0.7, least_further_confidence: 0.85}
labels:
- value: 1
  name: Lesion
  colour: [240, 96, 64]
  snomed: {code: '4147007', meaning: Mass}
  category: {code: '49755003', meaning: Morphologically Altered Structure}
  side: null
  region: {code: '76752008', meaning: Breast}
training_data:
  description: 'BreastDCEDL (Fridman et al., 2025): crops around the cancers of patients
    of Duke, I-SPY1 and I-SPY2, with machine-made masks derived from boxes, areas
    and enhancement, not drawn by people; and, as tumour-free examples, the slices
    of Duke''s study 153 (Saha et al., 2018) that lie 20 mm or more from its tumour.'
  terms: CC BY-NC 4.0; not for commercial use.
  slice_mm: [0.8, 4.0]
limits: [T1-weighted breast MRI before and after contrast; one volume after contrast
    is weaker., 'It learnt from known cancers only, so it cannot tell benign from
    malignant, and finding nothing rules nothing out.', Scans without fat suppression
    were only simulated in training; implants and surgery not at all.]
accuracy:
  method: Crops of 80 unseen I-SPY patients, against machine-made masks
  dice_percent: {Lesion: 81.3}
  hd95_mm: {}
crc32: {weights.safetensors: 4166829320, graph.onnx: 3370505411}
