// Prints the names that each entry gives to `require` and to `import`.
const { exports: entries } = require('laplace-dp/package.json')

const names = Object.keys(entries)
  .filter((path) => !path.endsWith('.json'))
  .map((path) => `laplace-dp${path.slice(1)}`)
  .map(async (entry) => ({
    entry,
    required: Object.keys(require(entry)).sort(),
    imported: Object.keys(await import(entry)).sort(),
  }))
Promise.all(names).then((all) => console.log(JSON.stringify(all)))
