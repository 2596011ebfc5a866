import type { Page } from '@playwright/test'
import { chatOn } from './chat.ts'
import { checkScreen, expect, ok, test, type Perch } from './harness/index.ts'

const attach = (page: Page, name: string, buffer = Buffer.from(name)) =>
  page.locator('input[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer })

const attached = (page: Page) => page.getByRole('list', { name: 'Attachments' })

/** The prompts that have started a turn. */
async function sent(perch: Perch, id: string) {
  const { events } = await ok(perch.api.GET('/api/v1/sessions/{id}/events', { params: { path: { id } } }))
  return events.flatMap((event) => (event.kind === 'turn_started' && event.data.prompt) || [])
}

const remove = (perch: Perch, id: string) => ok(perch.api.DELETE('/api/v1/sessions/{id}', { params: { path: { id } } }))

test('a prompt waits for a slow upload, and a file outlasts a failed upload and a reload', async ({ page, fake }) => {
  const chat = chatOn(page)
  const { id } = await fake.session({ title: 'Read the logs' })
  const other = await fake.session({ title: 'Another matter' })
  let arrive = () => {}
  const slow = new Promise<void>((resolve) => (arrive = resolve))
  await page.route('**/uploads?*', (route) => slow.then(() => route.continue()))
  await fake.open(page)
  await page.getByRole('link', { name: /Read the logs/ }).tap()
  await attach(page, 'big.log', Buffer.alloc(800_000, 'x'))
  await page.goBack()
  await page.getByRole('link', { name: /Read the logs.*Draft/ }).tap()
  await expect(attached(page)).toContainText('big.log')
  await chat.send('say Read.')
  await expect(chat.group('Outbox')).toContainText('Uploading big.log')
  await checkScreen(page, 'chat-uploading')

  await page.goBack()
  await page.getByRole('link', { name: /Another matter/ }).tap()
  await chat.send('say Not held up.')
  await fake.until(other.id, ({ turn }) => turn?.outcome)
  expect(await sent(fake, id)).toEqual([])
  arrive()
  await expect.poll(() => sent(fake, id)).toMatchObject([{ attachments: [{ name: 'big.log', size: 800_000 }] }])

  await page.route('**/uploads?*', (route) => route.abort())
  await attach(page, 'notes.txt')
  await expect(attached(page).getByRole('alert')).toContainText('notes.txt is not uploaded yet')
  await checkScreen(page, 'chat-upload-failed')
  await page.unrouteAll()
  await page.reload()
  await expect(attached(page)).toContainText('notes.txt')
  await chat.send('say Noted.')
  await expect.poll(async () => (await sent(fake, other.id))[1]).toMatchObject({ attachments: [{ size: 9 }] })

  await attach(page, 'huge.bin', Buffer.alloc((25 << 20) + 1))
  await expect(page.getByText('huge.bin is not attached. It is over the upload limit')).toBeVisible()
  await expect(attached(page)).toBeHidden()
})

test('the draft of a deleted session moves to Home, and with its file to the launcher', async ({ page, fake }) => {
  const chat = chatOn(page)
  const [open, closed] = [await fake.session(), await fake.session()]
  await fake.session({ title: 'Stays' })
  await fake.open(page, closed.path)
  await chat.message.fill('Written before the app was closed')
  await page.goto('about:blank')
  await remove(fake, closed.id)

  await fake.open(page, open.path)
  await chat.message.fill('say Rescued.')
  await attach(page, 'plan.txt')
  await expect(attached(page).getByTitle('Save')).toBeVisible()
  await remove(fake, open.id)
  await page.getByRole('link', { name: 'Go home' }).tap()
  await expect(page.getByText('Written before the app was closed')).toBeVisible()
  await expect(page.getByText('Its session was deleted')).toHaveCount(2)
  await checkScreen(page, 'home-rescued')

  await chat.button('Move to launcher').last().tap()
  await expect(attached(page)).toContainText('plan.txt')
  await chat.button('Start').tap()
  await chat.said('Rescued.')
  expect(await sent(fake, page.url().split('/').at(-1)!)).toMatchObject([{ attachments: [{ name: 'plan.txt' }] }])
})

test('archiving from Home says where the queue went', async ({ page, fake }) => {
  const chat = chatOn(page)
  const working = await fake.session({ title: 'Migrate', prompt: 'wait never' })
  await fake.until(working.id, ({ turn }) => turn)
  await fake.prompt(working.id, 'Then tidy up')
  await fake.open(page)
  await chat.button('Options for Migrate').tap()
  await page.getByRole('menuitem', { name: 'Archive' }).tap()
  await expect(page.getByRole('dialog')).toContainText('Archiving stops its work')
  expect((await fake.state(working.id)).archived).toBe(false)
  await chat.button('Stop and archive').tap()
  await fake.until(working.id, ({ archived, status }) => archived && status === 'idle')
  await expect(page.getByText('The queued prompt is back in the session’s draft')).toBeVisible()
  await chat.button('Open').tap()
  await expect(chat.message).toHaveValue('Then tidy up')
})

test('drafts and outbox entries in their earlier form still open and are sent', async ({ page, fake }) => {
  const dir = fake.project()
  const { id, path } = await fake.session({ dir })
  await fake.open(page, path)
  await attach(page, 'old.txt')
  await expect(attached(page).getByTitle('Save')).toBeVisible()
  await page.evaluate(
    ([id, dir]) => {
      const attachments = [JSON.parse(localStorage.getItem(`draft:local:${id}`)!).files[0].uploaded]
      const earlier = {
        'draft:new': 'A first prompt',
        [`draft:local:${id}`]: { text: 'Half written', attachments },
        'outbox:local:a': { key: 'a', order: 1, session: id, text: 'say Sent.', attachments },
        'outbox:local:b': { key: 'b', order: 2, create: { dir }, text: 'Started later', attachments: [] },
      }
      for (const [key, value] of Object.entries(earlier)) localStorage.setItem(key, JSON.stringify(value))
    },
    [id, dir],
  )
  await page.reload()
  await expect(chatOn(page).message).toHaveValue('Half written')
  await expect(attached(page)).toContainText('old.txt')
  await expect.poll(() => sent(fake, id)).toMatchObject([{ text: 'say Sent.', attachments: [{ name: 'old.txt' }] }])
  await fake.open(page, '/app/new')
  await expect(page.getByRole('textbox', { name: 'Prompt' })).toHaveValue('A first prompt')
  await expect(page.getByRole('link', { name: /Started later/ })).toBeVisible()
})
