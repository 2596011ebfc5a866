import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, fakeClaude, ok, script, test } from './harness/index.ts'

test('a failed resume offers a new conversation, and a pause says what it waits for', async ({ page, startPerch }) => {
  const perch = await startPerch({ env: fakeClaude(), args: ['--idle-timeout', '0s', '--max-agents', '1'] })
  const chat = chatOn(page)
  const { id, path } = await perch.session({ prompt: 'say First.', title: 'Forgotten' })
  const { conversation } = await perch.until(id, ({ turn, process }) => turn?.outcome && process === 'parked')
  rmSync(join(perch.home, `conversation-${conversation}`))
  await perch.open(page, path)

  await chat.send('say Second.')
  await expect(chat.problem).toContainText('1 queued')
  await expect(chat.button('Start a new conversation')).toBeVisible()
  await expect(page.getByText('could not resume this conversation')).toHaveCount(1)
  await checkScreen(page, 'chat-resume-failed')
  const { seq } = await perch.state(id)
  await chat.other('Try again')
  await perch.until(id, (state) => state.seq > seq && state.pauses?.[0]?.code === 'resume_failed')
  await chat.button('Start a new conversation').click()
  await chat.said('Second.')
  expect((await perch.state(id)).conversation).not.toBe(conversation)

  const busy = await perch.session({ prompt: 'say Busy.; wait free' })
  await perch.until(busy.id, ({ turn }) => turn)
  await chat.send('say Third.')
  const { pauses } = await perch.until(id, ({ pauses }) => pauses?.length)
  await expect(page.getByText(pauses![0]!.detail)).toBeVisible()
  await chat.write()
  await expect(chat.group('Queue')).toContainText('say Third.')
  perch.project('.', { 'gate-free': '' })
  await chat.said('Third.')
  await expect(page.getByText(pauses![0]!.detail)).toBeHidden()
})

test('a refused prompt stays in the outbox, to be sent again or taken back', async ({ page, fake }) => {
  const chat = chatOn(page)
  const { id, path } = await fake.session({ prompt: 'wait never', title: 'Full queue' })
  await fake.until(id, ({ turn }) => turn)
  await Promise.all(Array.from({ length: 100 }, (_, n) => fake.prompt(id, `Queued ${n}`)))
  await fake.open(page, path)

  await chat.send('One too many')
  await expect(chat.group('Outbox').getByRole('alert')).toContainText(/Not sent\..*100/)
  await page.reload()
  await chat.button('Move to draft').click()
  await expect(chat.message).toHaveValue('One too many')
  await chat.button('Send').click()
  await expect(chat.button('Send again')).toBeVisible()

  const params = { path: { id, prompt: (await fake.state(id)).queue![0]!.id } }
  await ok(fake.api.DELETE('/api/v1/sessions/{id}/prompts/{prompt}', { params }))
  await chat.button('Send again').click()
  await expect(chat.group('Outbox')).toBeHidden()
  expect((await fake.state(id)).queue!.filter(({ text }) => text === 'One too many')).toHaveLength(1)

  await chat.send('Outlives its session')
  await expect(chat.button('Send again')).toBeVisible()
  await ok(fake.api.DELETE('/api/v1/sessions/{id}', { params }))
  await page.getByRole('link', { name: 'Go home' }).click()
  await checkScreen(page, 'outbox-refused')
  await chat.button('Move to launcher').click()
  await expect(page.getByRole('textbox', { name: 'Prompt' })).toHaveValue('Outlives its session')
})

test('a conversation that is too long is offered a shorter one, not another try', async ({ page, perch }) => {
  const chat = chatOn(page)
  const { id, path } = await perch.session({
    prompt: script('Read it all', { status: 400, error: 'prompt is too long: 250000 tokens > 200000 maximum' }),
  })
  await perch.open(page, path)
  await expect(chat.problem).toContainText('The conversation is too long')
  await expect(chat.button('Start a new session')).toBeVisible()
  await expect(chat.problem).not.toContainText('Try again')
  await checkScreen(page, 'chat-too-long')
  await chat.other('Compact the conversation')
  await perch.until(id, ({ turn }) => turn?.number === 2)
  await expect(chat.conversation).toContainText('/compact')
})
