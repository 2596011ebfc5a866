<!-- @component An iPhone gives notifications only to an app on its Home Screen. -->
<script lang="ts">
  import Share from '@lucide/svelte/icons/share'
  import SquarePlus from '@lucide/svelte/icons/square-plus'
</script>

<p>To get notifications, first add perch to your Home Screen:</p>
<ol>
  <li>Tap <strong><Share size={16} /> Share</strong> in the browser’s toolbar or menu.</li>
  <li>Choose <strong><SquarePlus size={16} /> Add to Home Screen</strong>.</li>
  <li>Open perch from there, and turn on notifications in its Settings.</li>
</ol>

<style>
  ol {
    display: grid;
    gap: var(--s2);
    margin: 0;
    padding-left: var(--s5);
    color: var(--text-2);
    list-style: decimal;
  }
  strong {
    color: var(--text);
    font-weight: 600;
    white-space: nowrap;
  }
  strong :global(svg) {
    display: inline;
    vertical-align: -2px;
  }
</style>
