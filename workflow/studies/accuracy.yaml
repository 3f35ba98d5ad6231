# The default model on the standard test sets. Set accuracy.letters to add a data set of your own.
study: accuracy
parts: [accuracy]
