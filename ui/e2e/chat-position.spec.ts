import type { Locator } from '@playwright/test'
import { chatOn } from './chat.ts'
import { checkScreen, expect, script, test, type Perch } from './harness/index.ts'

const topOf = async (element: Locator) => (await element.boundingBox())?.y ?? NaN
const fromEnd = (conversation: Locator) =>
  conversation.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight)
const ended = (perch: Perch, id: string, number: number) =>
  perch.until(id, ({ turn }) => turn?.number === number && turn.outcome)

test('a chat reopens where it was left, and marks the first line that came since', async ({ page, fake, wireTo }) => {
  const chat = chatOn(page)
  const wire = await wireTo(fake)
  const mark = page.getByRole('separator', { name: 'New since you left' })
  const unread = page.locator('[data-row]').filter({ has: mark })
  const leave = () => chat.button('Back').click()
  const reopen = () => page.getByRole('link', { name: /Long work/ }).click()
  const { id } = await fake.session({ prompt: 'turns 40', title: 'Long work' })
  await ended(fake, id, 41)
  await fake.open(page, '/', wire.url)
  await reopen()
  await chat.said('Turn 40 read')
  await expect(mark).toHaveCount(0)

  const line = chat.replies.filter({ hasText: 'Turn 30 read' })
  await chat.conversation.focus()
  await line.evaluate((element) => element.scrollIntoView({ block: 'center' }))
  await expect(chat.button('Jump to the latest')).toBeVisible()
  const before = await topOf(line)
  const moved = async () => Math.abs((await topOf(line)) - before)
  await leave()
  await reopen()
  await expect.poll(moved).toBeLessThan(2)

  // So much follows that the place is no longer among the turns with which a chat opens.
  await leave()
  await fake.prompt(id, 'say First news; messages 400')
  await ended(fake, id, 42)
  await page.reload()
  await reopen()
  await expect.poll(moved).toBeLessThan(2)
  await chat.button('Jump to the latest').click()
  await expect(chat.replies.last()).toHaveText('Message 400 of the burst.')
  await expect(chat.replies.last()).toBeInViewport()

  await leave()
  await fake.prompt(id, 'say Second news; messages 40')
  await ended(fake, id, 43)
  await reopen()
  await expect(unread).toContainText('Second news')
  await expect(mark).toBeInViewport()
  await expect(chat.replies.last()).not.toBeInViewport()
  await checkScreen(page, 'chat-unread')

  await chat.button('Jump to the latest').click()
  wire.cut()
  await fake.prompt(id, 'say Third news; messages 40')
  await ended(fake, id, 44)
  wire.mend()
  await expect(unread).toContainText('Third news')
  await expect(mark).toBeInViewport()

  await chat.button('Jump to the latest').click()
  await leave()
  await reopen()
  await expect(chat.replies.last()).toBeInViewport()
  await expect(mark).toHaveCount(0)
})

test('a search hit opens on its word, marked, even beyond the clipped part of a reply', async ({ page, perch }) => {
  const filler = (count: number) =>
    'The basket asks the menu service once for each of its items, and waits for every answer in turn.\n\n'.repeat(count)
  const text = `${filler(20)}A **thundering** herd follows.\n\n${filler(340)}Use singleflight here.\n\n${filler(10)}`
  // The escapes keep the words out of the prompt, which is searched too.
  const prompt = script('Why is it slow?', { text }).replace(/thundering|singleflight/g, (word) =>
    word.replace('i', '\\u0069'),
  )
  await ended(perch, (await perch.session({ prompt })).id, 1)
  await perch.open(page, '/app/search')

  for (const word of ['thundering', 'singleflight']) {
    await page.getByRole('searchbox').fill(word.slice(0, 8).toUpperCase())
    await page.locator('mark', { hasText: word }).click()
    const found = chatOn(page).conversation.locator('mark')
    await expect(found).toHaveText(word)
    await expect(found).toBeInViewport()
    if (word === 'thundering') await checkScreen(page, 'chat-found')
    await page.goBack()
  }
})

test('the chat keeps following through several approvals, until the reader scrolls', async ({ page, fake }) => {
  const chat = chatOn(page)
  const asks = [1, 2, 3].map((step) => `ask make step${step}; messages 5`)
  const { path } = await fake.session({ prompt: `messages 30; ${asks.join('; ')}; say All done.` })
  await fake.open(page, path)

  for (const step of [1, 2, 3]) {
    await expect(chat.card).toContainText(`make step${step}`)
    await expect.poll(() => fromEnd(chat.conversation)).toBeLessThan(2)
    // WebKit lays the page out between two cards, when the conversation is taller. Chromium has to be told to.
    await chat.card.evaluate(async (card) => {
      const [parent, next] = [card.parentNode!, card.nextSibling]
      card.remove()
      document.body.getBoundingClientRect()
      parent.insertBefore(card, next)
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame)
    })
    await expect.poll(() => fromEnd(chat.conversation)).toBeLessThan(2)
    await chat.answer('Allow')
  }
  await expect(chat.replies.filter({ hasText: 'All done.' })).toBeInViewport()
  await expect(chat.button('Jump to the latest')).toBeHidden()

  await chat.conversation.press('PageUp')
  await expect(chat.button('Jump to the latest')).toBeVisible()
})
