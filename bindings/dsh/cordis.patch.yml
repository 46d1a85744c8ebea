# A patch cannot rename a row, so the harness's own three providers are switched off, and one plugin
# that provides all three is added. Its `config` is the options of the Node package's `open`.
- id: subprocess
  disabled: true
- id: fs-sandbox
  disabled: true
- id: sandbox
  disabled: true
- insert:
    - id: execworld
      name: execworld-dsh
