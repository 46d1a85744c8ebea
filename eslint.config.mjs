import js from '@eslint/js'
import globals from 'globals'
import typescript from 'typescript-eslint'

export default typescript.config(
  { ignores: ['**/dist/', 'build*/', '.cache/', 'tests/fuzz/corpus/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['bindings/node/src/**'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
)
