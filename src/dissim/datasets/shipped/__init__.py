"""The digits and checksums that come with the package."""
