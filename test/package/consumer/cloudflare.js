import { release } from './release.js'

export default {
  async test() {
    console.log(JSON.stringify(await release()))
  },
}
