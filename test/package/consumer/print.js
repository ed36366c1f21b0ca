import { release } from './release.js'

console.log(JSON.stringify(await release()))
