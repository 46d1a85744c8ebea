import js from '@eslint/js'
import globals from 'globals'
import typescript from 'typescript-eslint'

export default typescript.config(
  // The plugin's source needs the harness's types, so the platforms stage checks that.
  { ignores: ['bindings/dsh/src/', '**/dist/', 'build*/', '.cache/', 'tests/fuzz/corpus/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['bindings/*/src/**/*.{ts,mts}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
)
