"""`--boinc`: a search whose runs are done by a BOINC project's volunteers. See docs/boinc-search.md."""
