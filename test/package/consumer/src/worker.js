import { release } from '../release.js'

release().then((result) => postMessage(result))
