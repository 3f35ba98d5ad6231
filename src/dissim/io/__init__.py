"""Users' files in, one `Dataset` out.

`loading.load` takes these steps:

1. `sources` finds the files, and `splits` sorts them into training, validation and test.
2. `gathering` has the files of a split parsed by their `readers`, and joins them with their labels.
3. `settling` decides what a block of numbers is, and `image_files` or `photos` decodes images.
4. `appending` adds the further splits to the training objects.

A table goes through `table_files`, `headers`, `roles`, `table_objects` and `feature_columns`.
"""
