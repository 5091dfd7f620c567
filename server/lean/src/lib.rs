//! A Lean worker for each open file.
