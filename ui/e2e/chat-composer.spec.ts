import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, laptop, script, test } from './harness/index.ts'

test('the queue is edited in place, and Stop hands it back', async ({ page, fake }) => {
  const chat = chatOn(page)
  const { id, path } = await fake.session({ title: 'Tidy the logs' })
  await fake.open(page, path)
  await chat.message.fill('task; say On it.; wait never')
  await page.reload()
  await expect(chat.message).toHaveValue('task; say On it.; wait never')
  await checkScreen(page, 'chat-empty')
  await chat.message.press('Enter')
  await expect(chat.message).toHaveValue(/\n/)
  await chat.button('Send').click()
  await chat.said('On it.')

  const long = 'A long prompt. '.repeat(500) + 'Its end.'
  for (const text of ['Then run the tests', 'Never mind', long]) await chat.send(text)
  await expect(chat.group('Queue').getByRole('listitem')).toHaveText([/1 Then run/, /2 Never mind/, /3 A long/])
  await checkScreen(page, 'chat-queue')
  await chat.button('Remove 2').click()
  await chat.button('Edit 1 Then run the tests').click()
  await page.getByRole('textbox', { name: 'Prompt' }).fill('Then run the linter')
  await chat.button('Save').click()
  await expect(chat.group('Queue').getByRole('listitem')).toHaveText([/1 Then run the linter/, /2 A long/])

  await chat.message.fill('Half a thought')
  await chat.button('Stop').click()
  await expect(chat.message).toHaveValue(`Then run the linter\n\n${long}\n\nHalf a thought`)
  await expect(chat.conversation).toContainText('Stopped')
  await chat.button('3 queued prompts not sent').click()
  await expect(chat.conversation).toContainText('Then run the linter')
  expect((await fake.state(id)).queue).toBeUndefined()

  await chat.message.fill('é'.repeat(600_000))
  await chat.button('Send').click()
  await expect(page.getByText('over the limit of 1 MiB')).toBeVisible()
  expect(await chat.message.inputValue()).toHaveLength(600_000)
})

test('trouble says what happened, and one tap goes on', async ({ page, fake }) => {
  const chat = chatOn(page)
  const { id, path } = await fake.session({ prompt: 'garbage; say Half way.; exit 3', title: 'Upgrade the database' })
  await fake.open(page, path)
  await expect(page.getByRole('alert').last()).toContainText('exited with status 3')
  await expect(chat.conversation).toContainText('Interrupted')
  await checkScreen(page, 'chat-interrupted')
  await chat.button('Continue').click()
  await fake.until(id, ({ turn }) => turn?.number === 2 && turn.outcome === 'completed')
  await expect(chat.button('Continue')).toBeHidden()

  await chat.send('fail')
  await chat.button('Try again').click()
  await fake.until(id, ({ turn }) => turn?.number === 4 && turn.outcome === 'failed')
})

test('offline, the chat opens, a prompt waits in the outbox, and an approval is not shown as done', async ({
  page,
  fake,
  wireTo,
}) => {
  const chat = chatOn(page)
  const wire = await wireTo(fake)
  const { id, path } = await fake.session({
    prompt: 'say From before.; ask make deploy; begin Deploying ; wait go; say Deploying went well.',
  })
  await fake.open(page, path, wire.url)
  await expect(chat.card).toContainText('make deploy')

  wire.cut()
  await chat.answer('Allow')
  await expect(chat.card.getByRole('alert')).toContainText('Not confirmed')
  await chat.send('say Written offline.')
  await expect(chat.group('Outbox')).toContainText('In the outbox')
  await checkScreen(page, 'chat-offline')

  // The app's own files still load; only the machine's API is out of reach.
  let reachable = false
  await page.routeWebSocket(/socket/, (socket) => void (reachable ? socket.connectToServer() : socket.close()))
  await page.route('**/api/**', (route) => (reachable ? route.continue() : route.abort()))
  wire.mend()
  await page.reload()
  await chat.said('From before.')
  await expect(chat.group('Outbox')).toContainText('Written offline.')

  reachable = true
  await expect(chat.card.getByRole('button', { name: '1 queued' })).toBeVisible()
  await expect(chat.group('Outbox')).toBeHidden()
  await chat.answer('Allow')
  await chat.said('Deploying')
  writeFileSync(join(fake.home, 'gate-go'), '')
  await chat.said('Written offline.')
  await chat.idle()
  expect((await fake.state(id)).turn?.number).toBe(2)
})

test.describe('on a laptop', () => {
  test.use(laptop)

  test('completion, IME, model, folders, retries and background tasks', async ({ page, perch, model }) => {
    const chat = chatOn(page)
    const dir = perch.project('shop', { 'src/cart total.ts': '', 'src/cart.ts': '' })
    perch.project('billing', { 'README.md': '# Billing\n' })
    const prompt = script(
      'Serve it',
      { status: 500, error: 'Overloaded', times: 1, run: 'sleep 600', background: true },
      { text: 'Serving.' },
    )
    const { id, path } = await perch.session({ dir, prompt, mode: 'yolo', title: 'Serve the shop' })
    await perch.open(page, path)
    await chat.said('Serving.')
    await expect(chat.conversation).toContainText(/Retry 1 of \d+/)
    await chat.mode('Ask')

    await chat.group('Background tasks').getByRole('button').click()
    await chat.message.pressSequentially('/comp')
    await expect(page.getByRole('option', { selected: true })).toContainText('/compact')
    await checkScreen(page, 'chat-completion')
    await chat.message.press('Tab')
    await expect(chat.message).toHaveValue('/compact ')
    await chat.button('Stop sleep 600').click()
    await expect(chat.group('Background tasks')).toBeHidden()

    await chat.button(/^Model:/).click()
    await chat.button(/^Opus/).first().click()
    await chat.button('low').click()
    await perch.until(id, ({ spec }) => spec.model?.includes('opus') && spec.effort === 'low')
    await page.keyboard.press('Escape')

    await chat.button('Session details').click()
    await chat.button('Add a folder').click()
    await chat.button('billing').click()
    await chat.button(/^(Use|Choose) /).click()
    await expect(chat.button('Remove billing')).toBeVisible()
    await chat.button('Close').click()

    await chat.message.fill('')
    await chat.message.pressSequentially('Look at @total')
    await page.getByRole('option', { name: 'cart total.ts' }).click()
    await expect(chat.message).toHaveValue('Look at @"src/cart total.ts" ')
    for (const composing of [{ isComposing: true }, { keyCode: 229 }]) {
      await chat.message.dispatchEvent('keydown', { key: 'Enter', ...composing })
    }
    await expect(chat.message).toHaveValue(/^Look at/)
    await chat.message.press('Enter')
    await expect(chat.message).toHaveValue('')
    await expect.poll(async () => JSON.stringify(await model.requests('Look at'))).toContain('billing')

    await chat.send(script('Go on', { text: 'Working on it.', gate: 'steering', run: 'ls' }))
    await chat.said('Working on it.')
    await chat.send('And mind the tax')
    await chat.button('Send 1 now').click()
    await expect(chat.conversation).toContainText('And mind the tax')
    await model.release('steering')
    await expect.poll(() => model.requests('And mind the tax')).not.toEqual([])
  })
})
