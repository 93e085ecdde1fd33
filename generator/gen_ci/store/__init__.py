"""The private bucket: OIDC, STS and S3; its policies, and publishing and checking its objects."""
