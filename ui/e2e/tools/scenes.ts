import { once } from 'node:events'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { script } from '../harness/index.ts'

export const files = {
  'package.json': '{ "scripts": { "build": "sleep 600", "test": "node --test" } }',
  'src/discount.js': `const codes = new Map([
  ['SPRING', { rate: 0.1 }],
])

export function discount(code) {
  const found = codes.get(code)
  return found ? found.rate : 0
}
`,
  'src/total.js': `export function total(items, discount = 0) {
  const sum = items.reduce((sum, item) => sum + item.price, 0)
  return sum * (1 - discount)
}
`,
}

/** What the scripted model does for each prompt. */
export const scenes = {
  'Fix the checkout total for quantities': [
    {
      think: 'The total probably ignores the quantity.',
      edit: 'src/total.js',
      old: '(sum, item) => sum + item.price,',
      new: '(sum, { price, quantity }) => sum + price * quantity,',
    },
    {
      text: 'Each line was counted **once**, whatever its quantity. Now:\n\n```js\nconst sum = items.reduce(\n  (sum, { price, quantity }) =>\n    sum + price * quantity, 0)\n```\n\nNext I will run the tests.',
      run: 'npm test -- checkout',
    },
  ],
  'Move the blog to the new router': [{ text: 'Reading the routes.', run: 'npm run build' }],
  'Why is the search page slow?': [{ text: 'Each result fetches its author by itself. One join would do.' }],
  'Draft the release notes': [{ text: 'They are drafted.' }],
  'Let a discount code expire': [
    { edit: 'src/discount.js', old: '{ rate: 0.1 }', new: "{ rate: 0.1,\n    until: '2027-05-31' }" },
    {
      edit: 'src/discount.js',
      old: '(code) {\n  const found = codes.get(code)\n  return found ? found.rate : 0',
      new: '(code, today) {\n  const found = codes.get(code)\n  if (!found) return 0\n  // A code is good on its last day.\n  if (today > found.until) return 0\n  return found.rate',
    },
    { text: 'A code no longer counts after its last day.' },
  ],
}

/** Adds each prompt's script on its way to the model, so that the pictures show the prompt as a person types it. */
export async function prompter(model: string) {
  const server = createServer(async (incoming, reply) => {
    let body = await text(incoming)
    for (const [prompt, steps] of Object.entries(scenes)) {
      body = body.replaceAll(prompt, () => JSON.stringify(script(prompt, ...steps)).slice(1, -1))
    }
    const headers = { ...incoming.headers, 'content-length': Buffer.byteLength(body) }
    request(model + incoming.url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode!, answer.headers)),
    )
      .on('error', () => reply.destroy())
      .end(body)
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}
