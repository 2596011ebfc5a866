import type { Page } from '@playwright/test'
import { checkScreen, expect, fakeClaude, keptOffline, ok, test, type Perch } from './harness/index.ts'

const foreground = (page: Page) => page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')))

async function promptsOf(perch: Perch, id: string) {
  const params = { path: { id }, query: { after: 0 } }
  const { events } = await ok(perch.api.GET('/api/v1/sessions/{id}/events', { params }))
  return events.flatMap((event) => (event.kind === 'prompt_queued' ? event.data.prompt.text : []))
}

async function send(page: Page, text: string) {
  await page.getByRole('textbox', { name: 'Message' }).fill(text)
  await page.getByRole('button', { name: 'Send', exact: true }).tap()
}

test('a half-open link is replaced in the foreground, long before a heartbeat is missed', async ({
  page,
  fake,
  wireTo,
}) => {
  const wire = await wireTo(fake)
  const { id, path } = await fake.session({ prompt: 'say Before.' })
  await page.clock.install()
  await fake.open(page, path, wire.url)
  await expect(page.getByRole('region', { name: 'Conversation' })).toContainText('Before.')
  await fake.until(id, ({ status }) => status === 'idle')

  // The page's clock stands still but for the one second that it is given, so no slower timer can be what helps.
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 3000))
  wire.silenceSockets()
  await fake.change(id, { title: 'Changed meanwhile' })
  await foreground(page)
  await page.clock.runFor(1000)
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Changed meanwhile')
})

test('a lost reply neither repeats a prompt nor shows an approval as done', async ({ page, fake, wireTo }) => {
  const wire = await wireTo(fake)
  const { id, path } = await fake.session()
  await fake.open(page, path, wire.url)
  let attempts = 0
  page.on('request', (request) => (attempts += Number(request.url().endsWith('/prompts'))))
  wire.loseReplies(/^POST \S+\/prompts /)
  await send(page, 'ask make deploy')
  await expect.poll(() => attempts).toBeGreaterThan(1)
  expect(await page.evaluate(() => JSON.stringify(localStorage))).toMatch(/tried\\":true/)
  wire.mend()
  await expect.poll(() => page.evaluate(() => Object.keys(localStorage).join())).not.toContain('outbox')
  expect(await promptsOf(fake, id)).toEqual(['ask make deploy'])

  await page.getByRole('button', { name: 'Back' }).tap()
  const card = page.locator('[data-ask]')
  await expect(card).toBeVisible()
  wire.cut()
  await card.getByRole('button', { name: 'Allow', exact: true }).tap()
  await expect(card).toContainText('Not confirmed')
  await page.getByRole('button', { name: 'Reconnect' }).tap()
  wire.mend()
  await expect(page.getByRole('button', { name: 'Reconnect' })).toBeHidden()
  expect((await fake.state(id)).asks).toHaveLength(1)
  await card.getByRole('button', { name: 'Allow', exact: true }).tap()
  await expect(card).toBeHidden()
})

test.describe('installed', () => {
  test.use({ serviceWorkers: 'allow' })

  test('it opens offline on the last known state, and delivers its outbox once', async ({ page, startPerch }) => {
    const perch = await startPerch({ env: fakeClaude() })
    const { id, path } = await perch.session({ title: 'Known before', prompt: 'say Remembered.' })
    await perch.open(page, '/app/new')
    await expect(page.getByRole('button', { name: /^Folder: project-1/ })).toBeVisible()
    await keptOffline(page)
    await page.goto(perch.url + path)
    await expect(page.getByRole('region', { name: 'Conversation' })).toContainText('Remembered.')
    await keptOffline(page)
    const devtools = await page.context().newCDPSession(page)
    const { installabilityErrors } = await devtools.send('Page.getInstallabilityErrors')
    expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([])
    await page.getByRole('button', { name: 'Back' }).tap()

    await perch.stop()
    // The worker's copy alone must do.
    await devtools.send('Network.clearBrowserCache')
    await page.reload()
    await expect(page.getByRole('status').filter({ hasText: 'Offline' })).toContainText('Last updated')
    await page.getByRole('link', { name: /Known before/ }).tap()
    await expect(page.getByRole('region', { name: 'Conversation' })).toContainText('Remembered.')
    await send(page, 'First offline')
    await send(page, 'Second offline')
    await page.goto(perch.url + '/app/new')
    await page.getByRole('textbox', { name: 'Prompt' }).fill('Started offline')
    await page.getByRole('button', { name: 'Start' }).tap()
    await expect(page.getByText('New session in project-1')).toBeVisible()
    await page.reload()
    await expect(page.getByText('Second offline')).toBeVisible()
    await expect(page.getByRole('button', { name: 'Reconnect' })).toBeVisible()
    await checkScreen(page, 'offline')

    const other = await page.context().newPage()
    await other.goto(perch.url)
    await perch.start()
    for (const tab of [page, other]) await foreground(tab)
    for (const tab of [page, other]) await expect(tab.getByRole('heading', { name: 'Outbox' })).toBeHidden()
    await expect(page.getByRole('link', { name: /Started offline/ })).toBeVisible()
    expect(await promptsOf(perch, id)).toEqual(['say Remembered.', 'First offline', 'Second offline'])
    expect((await ok(perch.api.GET('/api/v1/sessions'))).sessions).toHaveLength(2)
  })

  test('a screen that was never fetched offers a way out, also into a version that waits', async ({
    page,
    fake,
    wireTo,
  }) => {
    const wire = await wireTo(fake)
    await fake.open(page, '/', wire.url)
    await keptOffline(page)
    wire.cut()
    await page.getByRole('link', { name: 'Settings' }).tap()
    await expect(page.getByRole('alert')).toContainText('could not be loaded')
    await expect(page.getByRole('link', { name: 'Go home' })).toBeVisible()

    // With its clock stopped, the app finds no quiet moment to update by itself.
    await page.evaluate(() => {
      const now = Date.now()
      Date.now = () => now
    })
    await page.getByRole('alert').tap({ position: { x: 4, y: 20 } })
    wire.answer('/sw.js', 'text/javascript', `${await (await fetch(fake.url + '/sw.js')).text()}\n// Next.`)
    wire.mend()
    const waiting = () => page.evaluate(async () => !!(await navigator.serviceWorker.ready).waiting)
    await expect.poll(waiting).toBe(true)
    await page.getByRole('button', { name: 'Reload' }).tap()
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Settings')
    expect(await waiting()).toBe(false)
  })

  test('it updates itself, but not over a draft', async ({ page, fake, wireTo }) => {
    const wire = await wireTo(fake)
    await page.clock.install()
    await fake.open(page, '/app/new', wire.url)
    await keptOffline(page)
    const prompt = page.getByRole('textbox', { name: 'Prompt' })
    await prompt.fill('Half a thought')
    await page.evaluate(() => (document.body.dataset.old = 'yes'))

    const worker = await (await fetch(fake.url + '/sw.js')).text()
    wire.answer('/sw.js', 'text/javascript', `${worker}\n// The next version.`)
    wire.cut()
    wire.mend()
    const waiting = () => page.evaluate(async () => !!(await navigator.serviceWorker.ready).waiting)
    await expect.poll(waiting).toBe(true)
    await page.clock.runFor(10_000)
    await expect(prompt).toHaveValue('Half a thought')
    await expect(page.locator('body[data-old]')).toBeAttached()
    expect(await waiting()).toBe(true)

    await prompt.fill('')
    await expect(page.locator('body[data-old]')).not.toBeAttached()
    await expect(prompt).toBeVisible()
    expect(await waiting()).toBe(false)
    const kept = await page.evaluate(async () => {
      const cache = await caches.open((await caches.keys()).find((name) => name.startsWith('app-'))!)
      return (await cache.keys()).map(({ url }) => url).join()
    })
    expect(kept, 'an update keeps the chat, used or not').toContain('/assets/Chat-')
    expect(kept).not.toContain('/assets/Settings-')
  })
})
