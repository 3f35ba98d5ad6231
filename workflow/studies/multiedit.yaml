# Aibar and Bataller's comparison of Multiedit's searches, on 2,000 digits and on Gaussians.
study: multiedit
parts: [search_costs]
search_costs:
  representations: [blurred, hamming, hausdorff, modified_hausdorff]
  objects: [500, 250, 1000, 2000]
  dimensions: [4, 2, 3, 5, 6, 8, 12, 16]
  base_prototypes: [30, 4, 8, 16, 60, 120]
  estimators: [g1, g2, g3]
  base_methods: [BP-1, BP, BP-n]
  spreads: [minimum, sum]
  rules_off: [none, prototype, class, definitive]
