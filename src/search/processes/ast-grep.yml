# Passed to every ast-grep run, so that a project's own sgconfig.yml is never read.
# These are the endings in languages.ts that ast-grep does not know, or gives to another language.
languageGlobs:
  cpp: ["*.h", "*.hxx", "*.h++", "*.cuh", "*.ipp", "*.tcc", "*.inl"]
  csharp: ["*.csx"]
  hcl: ["*.tf", "*.tfvars", "*.tofu", "*.nomad"]
  json: ["*.jsonc", "*.webmanifest", "*.geojson", "*.ipynb"]
  lua: ["*.rockspec"]
  markdown: ["*.mdx"]
  php: ["*.phtml"]
  python: ["*.pyw"]
  ruby: ["*.rake", "*.podspec", "*.ru"]
