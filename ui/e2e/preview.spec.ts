import { resolve } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, script, test } from './harness/index.ts'

const vite = resolve('node_modules/vite/bin/vite.js')

test('a phone opens the Vite server that Claude Code started, and it reloads hot', async ({ tailnet, model }) => {
  const perch = await tailnet.serve('studio', { env: model.env })
  const dir = perch.project('shop', {
    'index.html': '<h1></h1><input aria-label="Note"><script type="module" src="/main.js"></script>',
    'main.js': `document.querySelector('h1').textContent = 'Before'\nimport.meta.hot.accept()\n`,
  })
  const { id, path } = await perch.session({ dir, mode: 'yolo' })
  const page = await tailnet.phone({ serviceWorkers: 'block' })
  const card = chatOn(page).group('vite on port 5173')
  await page.goto(tailnet.url('studio') + path)
  await perch.prompt(id, script('Run it', { run: `node ${vite} --strictPort`, background: true }, { text: 'It runs.' }))

  const opening = page.context().waitForEvent('page', { timeout: 120_000 })
  await card.getByRole('button', { name: 'Preview' }).tap({ timeout: 90_000 })
  const site = await opening
  await expect(site.getByRole('heading')).toHaveText('Before')
  expect(site.url()).toBe(`${tailnet.url('studio')}:5173/`)

  await test.step('an edit arrives without a reload', async () => {
    await site.getByRole('textbox').fill('still here')
    await perch.prompt(id, script('Change it', { edit: 'main.js', old: 'Before', new: 'After' }, { text: 'Changed.' }))
    await expect(site.getByRole('heading')).toHaveText('After')
    await expect(site.getByRole('textbox')).toHaveValue('still here')
  })

  await test.step('the page has no hold on perch', async () => {
    const reach = await site.evaluate(async (app) => {
      const api = `${app}/api/v1`
      await fetch(`${api}/sessions`, { method: 'POST', mode: 'no-cors', body: '{"dir":"~"}' }).catch(() => {})
      const read = await fetch(`${api}/sessions`).then(Boolean, () => false)
      const socket = await new Promise((done) =>
        Object.assign(new WebSocket(`${api}/socket`), { onopen: () => done(true), onerror: () => done(false) }),
      )
      return { read, socket, opener: !!window.opener, stored: localStorage.length, cookie: document.cookie }
    }, tailnet.url('studio'))
    expect(reach).toEqual({ read: false, socket: false, opener: false, stored: 0, cookie: '' })
    expect((await perch.api.GET('/api/v1/sessions')).data?.sessions).toHaveLength(1)
  })

  await test.step('stop, dismiss and bring back', async () => {
    await site.goto('about:blank')
    await page.bringToFront()
    await checkScreen(page, 'preview')
    await card.getByRole('button', { name: 'Stop the preview' }).tap()
    await card.getByRole('button', { name: 'Dismiss' }).tap()
    await expect(card).toBeHidden()
    const params = { path: { id, port: 5173 } }
    await perch.api.PUT('/api/v1/sessions/{id}/previews/{port}', { params, body: { state: 'published' } })
    await expect(card.getByRole('link', { name: 'Open' })).toBeVisible()
  })

  await test.step('another user is refused', async () => {
    await tailnet.setMachine('phone', { Login: 'stranger@example.com' })
    await expect.poll(async () => (await site.goto(`${tailnet.url('studio')}:5173/`))?.status()).toBe(403)
    await expect(site.getByText('You were seen as stranger@example.com')).toBeVisible()
  })
})
