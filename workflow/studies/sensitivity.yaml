# The paper's claims under other normalisations, which it does not state, and under jitter.
study: sensitivity
parts: [curves, sensitivity]
data:
  builtin: nist
variants:
  # Unscaled for all four measures, with the bounding box in the middle.
  box:
    modified_hausdorff:
      measure: modified_hausdorff
      preprocess: &box [{step: centre, size: 128}]
    hausdorff: {measure: hausdorff, preprocess: *box}
  # Unscaled, with the centre of mass in the middle. The frame leaves room for lopsided digits.
  mass:
    blurred:
      measure: blurred
      preprocess: &mass [{step: centre, size: 160, by: mass}]
    hamming: {measure: hamming, preprocess: *mass}
    modified_hausdorff: {measure: modified_hausdorff, preprocess: *mass}
    hausdorff: {measure: hausdorff, preprocess: *mass}
  fit:
    blurred:
      measure: blurred
      preprocess: &fit [{step: fit, size: 128, binary: true}]
    hamming: {measure: hamming, preprocess: *fit}
  stretch:
    blurred:
      measure: blurred
      preprocess: &stretch [{step: stretch, size: 128, binary: true}]
    hamming: {measure: hamming, preprocess: *stretch}
    modified_hausdorff: {measure: modified_hausdorff, preprocess: *stretch}
    hausdorff: {measure: hausdorff, preprocess: *stretch}
  moments:
    blurred:
      measure: blurred
      preprocess: &moments [{step: moments, size: 128}, {step: binarise}]
    hamming: {measure: hamming, preprocess: *moments}
    modified_hausdorff: {measure: modified_hausdorff, preprocess: *moments}
    hausdorff: {measure: hausdorff, preprocess: *moments}
  # Up to 4 pixels sideways, as between raw NIST frames. Scaling to fit would undo it.
  jitter:
    blurred:
      measure: blurred
      preprocess: &jitter [{step: centre, size: 128}, {step: jitter, sideways: 4}]
    hamming: {measure: hamming, preprocess: *jitter}
