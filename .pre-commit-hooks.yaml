- id: offing-sarif
  name: offing-sarif
  description: Find Terraform, Kubernetes, database and runtime versions that are losing support.
  entry: offing-sarif scan
  args: [--fail-on, high]
  language: python
  # A version may be written far from where it is used, so the hook scans the whole repository.
  pass_filenames: false
  files: '(\.(tf|tofu|tfvars|hcl|json|ya?ml|toml)|-versions?)$|(^|/)Dockerfile[^/]*$'
