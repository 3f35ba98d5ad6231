# The default model on a folder of UCR-style sets: `dissim run FOLDER --study series`.
study: series
parts: [series]
