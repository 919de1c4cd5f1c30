//! What speaks Kubernetes' own formats.
