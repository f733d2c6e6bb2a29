//! Test results as terminal text, JSON, JUnit and HTML.
