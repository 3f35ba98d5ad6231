"""What the title of a column says of it."""

import re

FILE_TITLES = "file", "filename", "path", "image"
ROLES = {
    "name": ("object", "name", "names", "id", "sample"),
    "object": (*FILE_TITLES, "string", "text", "sequence", "word"),
    "label": ("label", "labels", "class", "classes", "category", "target", "species"),
    "group": ("group", "groups", "writer", "patient", "subject"),
}
TITLES = {title for titles in ROLES.values() for title in titles}
# The titles that pandas, R and readr give to a column of row numbers when they read it back.
MADE_UP = re.compile(r"|unnamed: [\d.]+|x(\.\d+)?|\.\.\.\d+|index|level_0|row\.?names", re.I)
IDENTIFIER = re.compile(
    r"(?:^|[\W_])(?i:id)$|^(?i:id)[\W_]|[a-z]I[dD]$|^(?i:unnamed: )"
    r"|(?i:(?:patient|pat|subject|subj|sample|specimen|record|case|user|customer|person|participant"
    r"|donor|animal|row|uu|gu)id)$"
)
NUMBERING = re.compile(r"(?:^|[\W_])(?:index|idx|no\.?|nr|num|number|row|serial)$|#$", re.I)
POSITION = re.compile(r"-?[1-9]\d*")


def title_key(title: str) -> str:
    """A title as it is compared with `ROLES`: "Patient ID" and "#PatientID" are "patient"."""
    bare = title.lower().lstrip("# ")
    return re.sub(r"(?<=[a-z]{4})(id|[-_. ](id|name|no|nr|number))$", "", bare)
