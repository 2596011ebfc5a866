import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, ok, test, type WebKit } from './harness/index.ts'

const heightOf = (field: ReturnType<WebKit['find']>) => field.evaluate((element) => element.offsetHeight)

test('in WebKit: sign in, start, stream, approve, attach, reload and start offline', async ({
  webkit,
  fake,
  wireTo,
}) => {
  const wire = await wireTo(fake)
  const dir = fake.project('shop', { 'notes.txt': 'Mind the tax.' })
  const conversation = webkit.find('[aria-label=Conversation]')
  const said = (text: RegExp) => webkit.find('.markdown', text).shown()
  const fromEnd = () => conversation.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight)

  await test.step('sign in, and start with a long prompt', async () => {
    await fake.session({ dir, title: 'Earlier work' })
    await webkit.goto(await fake.signInURL('/', wire.url))
    expect(await webkit.evaluate(() => innerWidth)).toBe(390)
    await webkit.link('New session').click()
    const prompt = webkit.find('textarea', 'Prompt')
    const empty = await heightOf(prompt)
    const asks = [1, 2, 3].map((step) => `run touch step${step}; messages 5`).join('; ')
    await prompt.type(
      `Tidy the shop; begin Half of; run touch begun; say Half of it; messages 30; ${asks}; question; say All done.`,
    )
    await prompt.type(`; ${'Leave the basket as it is. '.repeat(14)}`)
    await expect.poll(() => prompt.evaluate((field) => (field as HTMLTextAreaElement).value)).toMatch(/^Tidy.*is\. $/)
    await expect.poll(() => heightOf(prompt)).toBeGreaterThan(empty)
    await webkit.button('Start').click()
  })

  await test.step('stream, and follow the chat through several approvals', async () => {
    await said(/^Half of$/)
    for (const file of ['begun', 'step1', 'step2', 'step3']) {
      await webkit.find('[data-ask]', new RegExp(`touch ${file}`)).shown()
      await expect.poll(fromEnd).toBeLessThan(2)
      await webkit.button('Allow').click()
    }
    const answer = webkit.find('textarea', 'Your own answer')
    const oneLine = await heightOf(answer)
    await answer.type('Neither of them, since the basket must keep its old order.')
    await expect.poll(() => heightOf(answer)).toBeGreaterThan(oneLine)
    // Each key measures the field, which on a page that has come to rest must not pass for a scroll.
    await expect.poll(() => webkit.button('Answer').evaluate((it) => !it.closest('[aria-disabled=true]'))).toBe(true)
    await answer.type(' Yes.')
    await expect.poll(fromEnd).toBeLessThan(2)
    await webkit.button('Answer').click()
    await said(/All done/)
    await expect.poll(fromEnd).toBeLessThan(2)
    expect(readFileSync(join(dir, 'step3'), 'utf8')).toBe('')
  })

  await test.step('attach a file, which outlasts a reload', async () => {
    await webkit.find('input[type=file]').type(join(dir, 'notes.txt'))
    await webkit.find('textarea', 'Message').type('say Noted.')
    await webkit.button(/notes\.txt/).shown()
    await webkit.reload()
    await said(/All done/)
    await webkit.button('Send').click()
    await said(/^Noted/)
    const id = await webkit.evaluate(() => location.pathname.split('/').at(-1)!)
    const { events } = await ok(fake.api.GET('/api/v1/sessions/{id}/events', { params: { path: { id } } }))
    expect(JSON.stringify(events)).toContain('notes.txt')
  })

  await test.step('leave the app, and start it offline', async () => {
    const kept = () =>
      webkit.evaluate(async () => {
        const assets = performance.getEntriesByType('resource').filter(({ name }) => name.includes('/assets/'))
        const copies = await Promise.all(assets.map(({ name }) => caches.match(name, { ignoreVary: true })))
        return !!navigator.serviceWorker.controller && copies.every(Boolean)
      })
    await expect.poll(kept).toBe(true)
    expect(await webkit.faults()).toEqual([])
    // The page that is left is frozen in WebKit's page cache, in the middle of saving its sessions.
    await webkit.goto(wire.url + '/app/settings')
    await webkit.find('h1', 'Settings').shown()
    wire.cut()
    await webkit.goto(wire.url)
    await webkit.link(/Tidy the shop/).click()
    await said(/^Noted/)
  })
})
