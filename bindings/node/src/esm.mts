// `import` and `require` share one copy of the package, so that `instanceof` holds across both.
export * from './index.js'
